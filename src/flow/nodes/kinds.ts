import type { Kind } from "../interpreter/program.ts";
import { participant, subprocess } from "./call.ts";
import { concurrence, concurrentIterator } from "./concurrence.ts";
import { define } from "./define.ts";
import { error } from "./error.ts";
import { conditional } from "./if.ts";
import { iterator } from "./iterator.ts";
import { sequence } from "./sequence.ts";
import { set, unset } from "./set.ts";
import { terminate } from "./terminate.ts";
import { wait } from "./wait.ts";

/** Any other name calls the subprocess or participant that has it. */
export const KINDS: ReadonlyMap<string, Kind> = new Map(
  Object.entries({
    define,
    sequence,
    participant,
    subprocess,
    concurrence,
    iterator,
    concurrent_iterator: concurrentIterator,
    if: conditional,
    set,
    unset,
    wait,
    error,
    terminate,
  }),
);
