import { expect, test } from "vitest";
import { LONGEST_TIMER, retryDelay } from "../../src/scheduler/retry.ts";

const delays = (schedule, count) => Array.from({ length: count }, (_, i) => retryDelay(schedule, i + 1));

test("delays grow by the factor until the tries run out", () => {
  expect(delays([{ retries: 3, delay: 10, factor: 2 }], 4)).toEqual([10, 20, 40, undefined]);
  expect(delays([], 1)).toEqual([undefined]);
});

test("runs are used up in turn", () => {
  const schedule = [
    { retries: 2, delay: 1000 },
    { retries: 1, delay: 5000 },
  ];
  expect(delays(schedule, 4)).toEqual([1000, 1000, 5000, undefined]);
});

test("endless growth stays a delay that a timer can take", () => {
  expect(retryDelay([{ retries: Infinity, delay: 1, factor: 2 }], 5000)).toBe(LONGEST_TIMER);
  expect(retryDelay([{ retries: Infinity, delay: 0, factor: 2 }], 5000)).toBe(0);
});
