import type { Codec } from "./codec.ts";
import { gif } from "./gif/index.ts";

/** The built-in formats. */
export const CODECS: readonly Codec[] = [gif];
