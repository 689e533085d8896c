import type { Codec } from "./codec.ts";

/** The built-in formats. */
export const CODECS: readonly Codec[] = [];
