// The stages that the test workers serve.
export const stagesWith = (PixmillError) => ({
  measure: ({ pixels, meta, index }, { attempt }) => ({ value: [pixels.width, meta.id, index, attempt] }),
  invert: ({ pixels }) => ({
    image: { ...pixels, data: pixels.data.map((value, i) => (i % 4 === 3 ? value : 255 - value)) },
  }),
  bytes: ({ bytes }) => ({ value: bytes.length }),
  halve: ({ value }, { add }) => void (value > 1 && add(value / 2)),
  odd: (items) =>
    items.map(({ value }) =>
      value % 2 ? { value: items.length } : Object.assign(new Error("even"), { code: "EEVEN" }),
    ),
  fail() {
    throw new PixmillError("corrupt", "outer", {
      cause: Object.assign(new RangeError("inner"), { code: "EINNER", skip() {} }),
    });
  },
  wait: (_, { signal }) => new Promise((resolve) => signal.addEventListener("abort", resolve)),
  spin() {
    while (true);
  },
  exit: () => (globalThis.process ? process.exit(3) : new Promise(() => close())),
});
