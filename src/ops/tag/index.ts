import { boolean, options } from "../../errors/rules.ts";
import type { Operation } from "../operation.ts";
import { analyze } from "./analyze.ts";

/** `classify` stays on the caller's thread, and asks for a sample of the pixels. */
export const tag: Operation<{ sample?: boolean }> = { check: options({ sample: boolean }), observe: analyze };
