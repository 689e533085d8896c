import { rule } from "../../errors/rules.ts";

const hash = rule<string>(
  "an analysis.hash, which is 16 hexadecimal digits",
  (value) => typeof value === "string" && /^[\da-f]{16}$/i.test(value),
);

/** How many bits of two `analysis.hash` values differ. Up to 10 means the same picture; unrelated ones are near 32. */
export function hashDistance(a: string, b: string): number {
  hash(a, "The first hash");
  hash(b, "The second hash");
  let distance = 0;
  for (const start of [0, 8]) {
    const [first, second] = [a, b].map((text) => Number.parseInt(text.slice(start, start + 8), 16));
    for (let differing = first ^ second; differing; differing &= differing - 1) distance++;
  }
  return distance;
}
