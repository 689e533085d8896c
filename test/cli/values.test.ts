import { expect, test } from "vitest";
import { amount, byteCount } from "../../src/cli/values.ts";
import { bytes, saving } from "../../src/cli/wording.ts";

test.each([
  [300_000, ["300000", "300,000", "300.000", "300 000", "300_000", "300000 bytes", "300kb", "300 KB", "300K", ".3mb"]],
  [1_500_000, ["1.5MB", "1,5 mb", "1.500m", " 1500kB "]],
  [2 * 2 ** 20, ["2MiB", "2048 kib"]],
])("reads %d bytes as people type it", (count, spellings) => {
  expect(spellings.map(byteCount)).toEqual(spellings.map(() => count));
});

test.each(["", "kb", "1,500kb", "1.5", "0x10", "300 kbit", "big"])("refuses the size %j", (text) => {
  expect(() => byteCount(text)).toThrow(/300kb/);
});

test("reads amounts", () => {
  expect(["1.2", "1,2", "120%", "-.5"].map(amount)).toEqual([1.2, 1.2, 1.2, -0.5]);
});

test("words sizes", () => {
  expect([0, 999, 1000, 12_345, 999_999].map(bytes)).toEqual(["0 B", "999 B", "1 kB", "12.3 kB", "1 MB"]);
  expect(saving(1000, 1500)).toBe("1 kB -> 1.5 kB, 50% larger");
  expect(saving(100_000, 1)).toBe("100 kB -> 1 B, 99% saved");
});
