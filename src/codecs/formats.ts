import type { Codec } from "./codec.ts";
import { gif } from "./gif/index.ts";
import { jpeg } from "./jpeg/index.ts";
import { png } from "./png/index.ts";
import { webp } from "./webp/index.ts";

/** The built-in formats. */
export const CODECS: readonly Codec[] = [jpeg, png, gif, webp];
