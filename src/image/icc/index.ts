export type { Profile } from "./parse.ts";
export { readProfile } from "./read.ts";
export { fits, toSrgb } from "./to-srgb.ts";
