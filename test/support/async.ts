// Steers and watches asynchronous work without depending on how long it takes.
import { vi } from "vitest";

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const never = () => new Promise(() => {});

/** Lets all that is not waiting on a timer or a worker come to rest, unless `isDone` stops it sooner. */
export async function rest(isDone = () => false) {
  for (let turn = 0; turn < 20 && !isDone(); turn++) await new Promise((resolve) => setImmediate(resolve));
}

export function latch() {
  let open = null;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

export async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

/** The numbers from 0, and a record of how far they were read. */
export function counting(limit = Infinity) {
  const seen = { pulled: 0, closed: false };
  function* source() {
    try {
      while (seen.pulled < limit) yield seen.pulled++;
    } finally {
      seen.closed = true;
    }
  }
  return [source(), seen];
}

/** Wraps a function to find the most calls of it that were running at once. */
export function metered(fn) {
  const meter = { running: 0, most: 0, calls: 0 };
  const wrapped = async (...args) => {
    meter.calls++;
    meter.most = Math.max(meter.most, ++meter.running);
    try {
      return await fn(...args);
    } finally {
      meter.running--;
    }
  };
  return [wrapped, meter];
}

/** Waits, as a well-behaved stage does: an abort ends the wait and leaves no timer. */
export function wait(ms, signal) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const stop = () => {
      clearTimeout(timer);
      reject(signal.reason);
    };
    const timer = setTimeout(() => resolve(signal.removeEventListener("abort", stop)), ms);
    signal.addEventListener("abort", stop);
  });
}

/** Runs `work` on a clock that jumps from timer to timer. Gives how many timers it left behind. */
export async function onFakeClock(work) {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] });
  try {
    let finished = false;
    const outcome = work().finally(() => {
      finished = true;
    });
    outcome.catch(() => {});
    for (let turn = 0; !finished; turn++) {
      if (turn === 100_000) throw new Error("The work is stuck.");
      await new Promise((resolve) => setImmediate(resolve));
      await new Promise((resolve) => setImmediate(resolve));
      if (!finished) vi.advanceTimersToNextTimer();
    }
    await outcome;
    return vi.getTimerCount();
  } finally {
    vi.useRealTimers();
  }
}
