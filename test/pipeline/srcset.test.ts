import { expect, test } from "vitest";
import { pipeline, srcset } from "../../src/index.ts";
import { run } from "../support/inline.ts";
import { photo } from "../support/pictures.ts";

const widths = Object.fromEntries([800, 400, 100].map((width) => [`w${width}`, pipeline().resize({ width })]));

test("lists each real width once, narrowest first", async () => {
  const result = await run(pipeline().variants(widths), photo(300, 200));
  expect(srcset(result, (name) => `/${name}.jpg`)).toBe("/w100.jpg 100w, /w800.jpg 300w");
});

test("a name cannot end its URL or the attribute", () => {
  const result = { variants: { 'my "cat", 2x,': { width: 9 } } };
  expect(srcset(result, (name) => name)).toBe("my%20%22cat%22,%202x%2C 9w");
});

test("a result without variants is refused", async () => {
  const result = await run(pipeline().compress(), photo(8, 8));
  expect(() => srcset(result, String)).toThrow(/with variants/);
});
