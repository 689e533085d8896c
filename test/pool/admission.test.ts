import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createPool, pipeline } from "../../src/index.ts";
import { Admission, Ticket } from "../../src/pool/admission.ts";
import { Scope } from "../../src/scheduler/scope.ts";
import { jpeg } from "../pipeline/fixtures.ts";
import { latch, onFakeClock, rest } from "../support/async.ts";

const half = pipeline().resize({ width: 60 });

/** A Blob that is read only when its latch opens. */
function heldBlob() {
  const { opened, open } = latch();
  const blob = Object.assign(new Blob([jpeg]), { open, wasRead: false });
  blob.arrayBuffer = () => {
    blob.wasRead = true;
    return opened.then(() => new Uint8Array(jpeg).buffer);
  };
  return blob;
}

test("an input is read only once its job is admitted", async () => {
  const pool = createPool({ workers: 2, memory: jpeg.length * 3 });
  const blobs = [heldBlob(), heldBlob()];
  const runs = blobs.map((blob) => half.run(blob, { pool }));
  await rest();
  expect([blobs.map(({ wasRead }) => wasRead), pool.stats().waiting]).toEqual([[true, false], 2]);
  for (const blob of blobs) blob.open();
  // Each plan is far over the pool's memory, so they run alone.
  expect(await Promise.all(runs)).toMatchObject([{ width: 60 }, { width: 60 }]);
  pool.close();
});

test("a stalled stream holds up no other job", async () => {
  const pool = createPool({ workers: 0 });
  const controller = new AbortController();
  const stalled = half.run(new ReadableStream(), { pool, signal: controller.signal });
  expect((await half.run(jpeg, { pool })).width).toBe(60);
  controller.abort("stop");
  await expect(stalled).rejects.toBe("stop");
  await rest();
  expect(pool.stats()).toEqual({ workers: 0, running: 0, waiting: 0, memory: 0 });
});

test("no mix of jobs deadlocks, and one that does not fit runs alone", async () => {
  const MEMORY = 1000;
  const job = fc.record({
    input: fc.nat(700),
    growth: fc.array(fc.nat(300), { maxLength: 3 }),
    plan: fc.integer({ min: 1, max: 1300 }),
    ms: fc.nat(10),
    abortAt: fc.option(fc.nat(60), { freq: 2 }),
  });
  const property = fc.asyncProperty(
    fc.array(job, { maxLength: 14, size: "max" }),
    fc.integer({ min: 1, max: 4 }),
    async (jobs, lanes) => {
      const pool = new Admission(MEMORY, lanes);
      const decoding = new Set();
      async function run({ input, growth, plan, ms, abortAt }) {
        const scope = new Scope();
        const ticket = new Ticket(pool, scope);
        if (abortAt !== null) setTimeout(() => scope.abort("stop"), abortAt);
        try {
          let size = input;
          await ticket.admit(size, growth.length > 0);
          for (const more of growth) {
            size += more;
            await scope.sleep(ms);
            await ticket.grow(size);
          }
          await ticket.takeLane(size);
          await ticket.reserve(plan);
          decoding.add(ticket);
          expect(ticket.planBytes).toBeGreaterThanOrEqual(plan);
          if (decoding.size > 1) expect(pool.planBytes).toBeLessThanOrEqual(MEMORY);
          expect(decoding.size).toBeLessThanOrEqual(lanes);
          await scope.sleep(ms);
        } catch (error) {
          if (error !== "stop") throw error;
        } finally {
          decoding.delete(ticket);
          ticket.close();
        }
      }
      await onFakeClock(() => Promise.all(jobs.map(run)));
      expect(pool).toMatchObject({ inputBytes: 0, planBytes: 0, lanesInUse: 0, readAhead: 0, admitted: { size: 0 } });
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
