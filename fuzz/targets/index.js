/**
 * Each target loads as `prepare(dice)`. That makes its seeds, and gives a function from dice to a case:
 * `{ input, about, run }`, where `run` names how it went, or throws.
 */
export const TARGETS = {
  jpeg: async () => (await import("./jpeg.ts")).prepare,
  png: async () => (await import("./png.ts")).prepare,
  gif: async () => (await import("./gif.ts")).prepare,
  webp: async () => (await import("./webp.ts")).prepare,
  exif: async () => (await import("./exif.ts")).prepare,
  icc: async () => (await import("./icc.ts")).prepare,
  heif: async () => (await import("./headers.ts")).heif,
  jxl: async () => (await import("./headers.ts")).jxl,
  foreign: async () => (await import("./headers.ts")).foreign,
  stages: async () => (await import("./stages.ts")).prepare,
  queries: async () => (await import("./queries.ts")).prepare,
  conditions: async () => (await import("./flow.ts")).conditions,
  templates: async () => (await import("./flow.ts")).templates,
  remedies: async () => (await import("./flow.ts")).remedies,
};
