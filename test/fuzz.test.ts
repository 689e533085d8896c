import { afterAll, describe, expect, test } from "vitest";
import { bundle } from "../fuzz/bundle.js";
import { campaign } from "../fuzz/campaign.js";
import { TARGETS } from "../fuzz/targets/index.js";

const [fuzzer, library] = [
  await bundle("fuzz/worker.ts", { checked: true }),
  await bundle("test/support/workspace.ts", { checked: true }),
];
afterAll(() => {
  fuzzer.remove();
  library.remove();
});

test.each(Object.keys(TARGETS))("a short run of %s finds nothing on the checked build", async (target) => {
  const findings = [];
  const { outcomes } = await campaign(fuzzer, { target, seed: 1, cases: 1500 }, (finding) => findings.push(finding));
  expect(findings).toEqual([]);
  expect(outcomes.result).toBeGreaterThan(200);
});

describe("the checked build", async () => {
  const { createWorkspace } = await import(library.url.href);
  const BYTES = 100;
  const planted = async () => {
    const { arena, kernels } = await createWorkspace();
    const [other, pointer] = [arena.allocate(1000), arena.allocate(BYTES), arena.allocate(1000)];
    return { arena, kernels, other, pointer };
  };

  // Each touches 16 bytes at the address.
  const ACCESSES = {
    "a vector store": ({ kernels, other }, at) => kernels.addGreen(at, other, 4),
    "a vector load": ({ kernels, other }, at) => kernels.addGreen(other, at, 4),
    "a scalar load": ({ kernels }, at) =>
      kernels.countLosslessGroups(at + 13, 1) + kernels.countLosslessGroups(at - 1, 1),
    "a copy's source": ({ kernels, other }, at) => kernels.copyRows(other, 0, at, 0, 16, 1),
    "a copy's destination": ({ kernels, other }, at) => kernels.copyRows(at, 0, other, 0, 16, 1),
    "a view": ({ arena }, at) => arena.bytes(at, 16),
  };

  test.each(Object.entries(ACCESSES))("allows %s the slack, and not a byte more", async (_, access) => {
    const job = await planted();
    const [first, last] = [job.pointer - 64, job.pointer + BYTES + 64 - 16];
    for (const at of [first, last]) access(job, at);
    for (const at of [first - 1, last + 1, 16])
      expect(() => access(job, at)).toThrow(/unreachable|leaves its allocation/);
  });

  test("catches a copy that spans two allocations, a write to a table, and a use after release", async () => {
    const { arena, kernels, other, pointer } = await planted();
    expect(() => kernels.copyRows(other, 0, other, 0, pointer + 16 - other, 1)).toThrow("unreachable");
    kernels.copyRows(other, 0, 1024, 0, 16, 1);
    expect(() => kernels.copyRows(1024, 0, other, 0, 16, 1)).toThrow("unreachable");
    arena.release();
    expect(() => kernels.addGreen(pointer, pointer, 4)).toThrow("unreachable");
  });
});
