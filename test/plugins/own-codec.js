// A plug-in for a made-up format: "TOY", a byte each for width, height and orientation, and then RGBA.
const HEAD = 6;

export const toy = {
  format: "toy",
  type: "image/x-toy",
  decoder: {
    matches: (bytes) => new TextDecoder().decode(bytes.subarray(0, 3)) === "TOY",
    readHeader: (bytes) => ({ width: bytes[3], height: bytes[4], orientation: bytes[5], alpha: true }),
    decode(bytes, { inline, warn }) {
      warn(inline ? "inline" : "beside workers");
      return { data: bytes.subarray(HEAD), width: bytes[3], height: bytes[4] };
    },
  },
  encoder: {
    alpha: true,
    maxSide: 255,
    encode: ({ data, width, height }) =>
      Uint8Array.from([...new TextEncoder().encode("TOY"), width, height, 1, ...data]),
  },
};

/** Holds its thread for a while, as a library does. */
export const sluggish = {
  format: "sluggish",
  type: "image/x-sluggish",
  encoder: {
    encode() {
      for (const end = Date.now() + 1500; Date.now() < end;);
      return new Uint8Array(1);
    },
  },
};
