import asc from "assemblyscript/asc";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { instantiate } from "../../src/wasm/kernels.ts";

// These functions are not kernels, so they are compiled on their own.
async function compile(...files) {
  const written = {};
  const options = ["--config", "none", "--runtime", "stub", "--use", "abort=", "--outFile", "wasm"];
  const { error } = await asc.main([...files, ...options], {
    writeFile: (name, contents) => {
      written[name] = contents;
    },
  });
  if (error) throw error;
  return instantiate(await WebAssembly.compile(written.wasm));
}

const { kernels, arena } = await compile(
  "assembly/memory.ts",
  "assembly/entropy/code-lengths.ts",
  "assembly/entropy/canonical-codes.ts",
);
const scratch = kernels.allocateCodeScratch(2400);

function build(counts, limit) {
  const size = counts.length;
  const [lengths, codes, reversed] = [size, size * 2, size * 2].map((bytes) => arena.allocate(bytes));
  const used = kernels.buildCodeLengths(arena.copyOf(Uint32Array.from(counts)), size, limit, lengths, scratch);
  kernels.assignCodes(lengths, size, codes, scratch);
  kernels.assignReversedCodes(lengths, size, reversed, scratch);
  return {
    used,
    lengths: [...arena.bytes(lengths, size)],
    codes: [...arena.view(Uint16Array, codes, size)],
    reversed: [...arena.view(Uint16Array, reversed, size)],
  };
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
const ascending = (values) => values.sort((a, b) => a - b);

/** The fewest bits that any code within the limit can take, by package-merge. */
function leastBits(counts, limit) {
  const leaves = ascending(counts.filter(Boolean));
  let items = leaves;
  for (let level = 1; level < limit; level++) {
    const packages = Array.from({ length: items.length >> 1 }, (_, i) => items[2 * i] + items[2 * i + 1]);
    items = ascending([...leaves, ...packages]);
  }
  return sum(items.slice(0, 2 * leaves.length - 2));
}

test("codes are complete, within the limit, and optimal or close to it", () => {
  const count = fc.oneof(
    fc.constant(0),
    fc.nat(40),
    fc.nat(190).map((power) => Math.floor(2 ** (power / 10))),
  );
  const alphabets = fc.constantFrom([19, 7], [30, 15], [257, 16], [286, 15], [2328, 15]);
  const cases = alphabets.chain(([size, limit]) =>
    fc.tuple(fc.array(count, { minLength: size, maxLength: size }), fc.constant(limit)),
  );
  fc.assert(
    fc.property(cases, ([counts, limit]) => {
      const { used, lengths } = build(counts, limit);
      expect(used).toBe(counts.filter(Boolean).length);
      expect(lengths.map(Boolean)).toEqual(counts.map(Boolean));
      expect(Math.max(...lengths)).toBeLessThanOrEqual(limit);
      expect(sum(lengths.filter(Boolean).map((length) => 2 ** -length))).toBe(1);
      const excess = sum(counts.map((count, symbol) => count * lengths[symbol])) / leastBits(counts, limit);
      expect(excess).toBeLessThanOrEqual(lengths.includes(limit) ? 1.1 : 1);
    }),
    { seed: 1, numRuns: 100 },
  );
});

test("an alphabet may fill the limit, hold one symbol, or none", () => {
  expect(build([1, 2, 4, 8, 16, 32, 64, 128], 3).lengths).toEqual(Array(8).fill(3));
  expect(build([0, 9, 0], 15)).toMatchObject({ used: 1, lengths: [0, 1, 0] });
  expect(build([0, 0, 0], 15)).toMatchObject({ used: 0, lengths: [0, 0, 0] });
});

test("among equal counts the lowest symbol is the longest", () => {
  expect(build([1, 1, 1], 16).lengths).toEqual([2, 2, 1]);
});

test("codes are those of RFC 1951, section 3.2.2", () => {
  expect(build([2, 2, 2, 2, 2, 4, 1, 1, 0], 15)).toMatchObject({
    lengths: [3, 3, 3, 3, 3, 2, 4, 4, 0],
    codes: [0b010, 0b011, 0b100, 0b101, 0b110, 0b00, 0b1110, 0b1111, 0],
    reversed: [0b010, 0b110, 0b001, 0b101, 0b011, 0b00, 0b0111, 0b1111, 0],
  });
});
