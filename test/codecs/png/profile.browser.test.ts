// Profiles are inflated by the platform, and browsers are stricter than Node about what follows a stream.
import { expect, test } from "vitest";
import { bigEndian, SIGNATURE, writeChunk } from "../../../src/codecs/png/chunks.ts";
import { png } from "../../../src/codecs/png/index.ts";
import { writeProfile } from "../../../src/codecs/png/metadata.ts";
import { ascii, concat } from "../../../src/image/bytes.ts";
import { DEFAULT_LIMITS } from "../../../src/image/limits.ts";

async function openWith(profile, after = []) {
  const stream = new Blob([profile]).stream().pipeThrough(new CompressionStream("deflate"));
  const deflated = concat([await new Response(stream).bytes(), after]);
  const header = writeChunk("IHDR", bigEndian(1), bigEndian(1), [8, 2, 0, 0, 0]);
  return png.open(concat([ascii(SIGNATURE), header, writeProfile(deflated), writeChunk("IDAT")]), DEFAULT_LIMITS);
}

test.each([[[]], [[0, 0, 0]]])("reads a profile that is followed by %j", async (after) => {
  const profile = concat([bigEndian(3004), Array.from({ length: 3000 }, (_, i) => i * i)]);
  expect((await openWith(profile, after)).icc).toEqual(profile);
});

test("refuses a profile that inflates past the limit", async () => {
  await expect(openWith(new Uint8Array(3e7))).rejects.toMatchObject({ code: "too-large" });
});
