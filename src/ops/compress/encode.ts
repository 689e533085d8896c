import { toLayout } from "../../image/layout.ts";
import type { Picture } from "../../image/picture.ts";
import type { Size } from "../../image/shape.ts";
import { flatten } from "../background.ts";
import type { Target } from "./target.ts";

export interface Encoded extends Size {
  readonly bytes: Uint8Array<ArrayBuffer>;
  /** Of a lossy encoding. */
  readonly quality?: number;
}

/** The pixels that will be encoded: without the frames and the transparency that the format cannot hold. */
export function conform(picture: Picture, { encoder, encoding, options }: Target): Picture {
  const frames = encoding.animation ? picture : picture.firstFrame();
  return encoder.alpha ? frames : flatten(frames, options.background ?? "white");
}

/** Listens to a picture that conforms. The function that it returns gives the file, after the last strip. */
export function encode(picture: Picture, { encoder, encoding }: Target): () => Promise<Encoded> {
  const { width, height } = picture.shape;
  const finish = encoder.encode(toLayout(picture, encoder.layout(picture.shape, encoding)), encoding);
  return async () => ({
    bytes: await finish(),
    width,
    height,
    quality: encoding.lossless ? undefined : encoding.quality,
  });
}
