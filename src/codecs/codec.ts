import type { Limits } from "../image/limits.ts";
import type { Picture } from "../image/picture.ts";
import type { Density, Layout, Region, Shape, Size } from "../image/shape.ts";
import type { Workspace } from "../image/workspace.ts";

export interface Metadata {
  /** A TIFF structure, without JPEG's "Exif\0\0" before it. */
  readonly exif?: Uint8Array;
  readonly icc?: Uint8Array;
}

export interface Animation {
  /** How long each frame shows, in milliseconds. */
  readonly durations: readonly number[];
  /** How many times it plays in all; 0 is for ever. */
  readonly plays: number;
}

/** What a file says of itself before its pixels. The size is as stored, before any orientation. */
export interface Header extends Size, Metadata {
  readonly alpha: boolean;
  readonly lossless: boolean;
  /** Present when there are two frames or more. */
  readonly animation?: Animation;
  /** How many frames a file has of which only the first can be decoded. */
  readonly frames?: number;
  /** Set by a format that has its own, which EXIF's must not be added to. */
  readonly orientation?: number;
}

/** The least that the job will use. A decoder may save work by it, or give the whole picture. */
export interface Need {
  /** No pixel outside this is read. */
  readonly region: Region;
  /** The output's pixels for each pixel of the source: 0.25 when it shrinks to a quarter. */
  readonly density: Density;
  /** The same for chroma, which is half of `density` on the way to 4:2:0. */
  readonly chromaDensity: Density;
  /** All of an animation's frames, or 1. This one is binding. */
  readonly frames: number;
}

export interface Decoding {
  readonly picture: Picture;
  /** Pushes every frame into `picture`, whole and composited. */
  run(): Promise<void>;
}

/** A file whose header has been read. */
export interface Source extends Header {
  /** Allocates all that decoding will hold, so that the job's cost is known before it runs. */
  decode(workspace: Workspace, need: Need): Decoding;
  /** The same coded picture, with this metadata in place of its own, and nothing after its end. */
  repack?(metadata: Metadata): Uint8Array<ArrayBuffer>;
}

export interface Encoding extends Metadata {
  /** 1 to 100. */
  readonly quality: number;
  /** 0 to 10: time traded for bytes. */
  readonly effort: number;
  readonly lossless: boolean;
  /** The most colours to quantise to, if any. */
  readonly palette?: number;
  /** When it is absent, the encoder chooses. */
  readonly progressive?: boolean;
  readonly subsampling: "4:2:0" | "4:4:4";
  /** Present when the picture has several frames. */
  readonly animation?: Animation;
}

export interface Encoder {
  readonly alpha: boolean;
  readonly animation: boolean;
  readonly maxSide: number;
  /** Whether it has nowhere to carry a profile. */
  readonly srgbOnly?: boolean;
  /** The layout that it wants a picture of this shape in, which is `gray`, `rgba` or some YCbCr. */
  layout(shape: Shape, encoding: Encoding): Layout;
  /** Listens to a picture in that layout. The function that it returns gives the file, after the last strip. */
  encode(picture: Picture, encoding: Encoding): () => Promise<Uint8Array<ArrayBuffer>>;
}

export interface Codec {
  readonly format: string;
  /** The media type. */
  readonly type: string;
  matches(bytes: Uint8Array): boolean;
  /** Reads the header, without WebAssembly. */
  open(bytes: Uint8Array, limits: Limits): Source | Promise<Source>;
  readonly encoder?: Encoder;
}

/** A format that can be written. */
export type Writer = Required<Pick<Codec, "format" | "type" | "encoder">>;
