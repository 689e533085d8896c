import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Collector } from "../../src/pool/collector.ts";
import { Input } from "../../src/pool/input.ts";
import { Scope } from "../../src/scheduler/scope.ts";

test("gives the bytes that it was given, whatever length was announced", () => {
  const lengths = fc.array(fc.oneof(fc.nat(9), fc.nat(2 ** 19)), { maxLength: 6 });
  const announced = fc.constantFrom(
    () => undefined,
    () => 0,
    () => 1e15,
    ...[-1, 0, 1].map((error) => (length) => Math.max(0, length + error)),
  );
  const property = fc.property(lengths, announced, (lengths, announce) => {
    const chunks = lengths.map((length, i) => Buffer.alloc(length, `chunk ${i}.`));
    const whole = Buffer.concat(chunks);
    const collector = new Collector(announce(whole.length));
    for (const chunk of chunks) collector.add(chunk);
    expect(whole.equals(collector.finish())).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("bytes are handed over with no copy only if they were read here", async () => {
  const given = new Uint8Array([1, 2, 3]);
  expect(new Input(new Input(given).handOver()).detachable(true).buffer).not.toBe(given.buffer);

  const input = new Input(new Response(given));
  const read = await input.read({ inputBytes: 9 }, new Scope());
  expect(new Input(input.handOver()).detachable(true).buffer).toBe(read.buffer);
});
