// Runs the JPEG decoder on its own.
import { jpeg } from "../../../src/codecs/jpeg/index.ts";
import { toLayout } from "../../../src/image/layout.ts";
import { gatherPixels } from "../../../src/image/pixels.ts";
import { createWorkspace } from "../../support/workspace.ts";

async function start(bytes, { x = 1, y = x, chroma = 1, region, workspace, ...settings } = {}) {
  workspace ??= await createWorkspace(settings);
  const source = jpeg.open(bytes, workspace.limits);
  region ??= { left: 0, top: 0, width: source.width, height: source.height };
  const need = { region, density: { x, y }, chromaDensity: { x: x * chroma, y: y * chroma }, frames: 1 };
  return { workspace, ...source.decode(workspace, need) };
}

/** The planes as the decoder gives them, and the rows of the first that each strip had. */
export async function decodePlanes(bytes, options) {
  const { workspace, picture, run } = await start(bytes, options);
  const planes = picture.planes.map((plane) => ({ ...plane, data: Buffer.alloc(plane.width * plane.height) }));
  const strips = [];
  picture.listen((strip) => {
    strips.push([strip[0].top, strip[0].rows]);
    strip.forEach(({ pointer, stride, top, rows }, index) => {
      const { data, width } = planes[index];
      for (let y = 0; y < rows; y++) data.set(workspace.arena.bytes(pointer + y * stride, width), (top + y) * width);
    });
  });
  const held = workspace.arena.used;
  await run();
  return { planes, strips, held, workspace, shape: picture.shape, warnings: [...workspace.warnings] };
}

export async function decodeRgba(bytes, options) {
  const { picture, run } = await start(bytes, options);
  const pixels = gatherPixels(toLayout(picture, "rgba"));
  await run();
  return pixels;
}

/** All planes' samples, as text that is quick to compare. */
export const samplesOf = async (bytes, options) =>
  (await decodePlanes(bytes, options)).planes.map(({ data }) => data.toString("base64")).join();

/** Where each marker of this kind starts. */
export function markers(bytes, marker) {
  const found = [];
  for (let at = 0; at < bytes.length; at++) if (bytes[at] === 0xff && bytes[at + 1] === marker) found.push(at);
  return found;
}

export const splice = (bytes, at, removed, added = []) =>
  Buffer.concat([bytes.subarray(0, at), Uint8Array.from(added), bytes.subarray(at + removed)]);
