// Everything that is stored of a run. A change to these shapes is a change to the format: see docs/flow-storage.md.
import type { Json, JsonObject } from "../json.ts";
import type { Failure, Remedy } from "../language/on-error.ts";
import type { Path } from "../language/path.ts";
import type { Tree } from "../language/tree.ts";

export const FORMAT = 1;
/** The frame of the definition's root. Its fields outlast it, as the run's result. */
export const MAIN = "1";

export type CancelReason = "cancel" | "kill" | "timeout";

export interface Header {
  /** The last number given to a frame, call, timer, task or error. */
  serial: number;
  /** The agenda is a queue, and holds the keys from `head` up to `tail`. */
  head: number;
  tail: number;
  paused?: boolean;
  outcome?: "completed" | "cancelled";
}

export type Action = "enter" | "leave" | "wake" | "interrupt" | "expire" | "halted";

/** Why a frame has stopped its ordinary work, and so what it does once nothing under it is left. */
export type Ending =
  | { kind: "cancel"; quietly: boolean }
  | { kind: "fail"; failure: Failure; final?: boolean }
  | { kind: "rescue"; failure: Failure; remedy: Remedy }
  | { kind: "reapply"; place: string }
  | { kind: "on_cancel" | "replaced" };

/** One live application of a node. */
export interface Frame {
  id: string;
  parent?: string;
  /** The node's place in the definition, such as `0.2.1`. */
  place: string;
  /** Set when the frame is a handler given by name: it calls this, on behalf of the node at `place`. */
  ref?: string;
  depth: number;
  /** Which branch of its parent it is. */
  branch?: number;
  /** Whether writes at or under this frame stop here, in a layer of its own. */
  fields?: boolean;
  variables?: boolean;
  /** A root of its own: the branches that a concurrence left behind, or the engine's `onError`. */
  detached?: "remaining" | "onError";
  next?: Action;
  ending?: Ending;
  /** How many failures each rule of `on_error` has met. */
  failures?: number[];
  /** How many children it has started, and how many items or branches it has. */
  position?: number;
  length?: number;
  join?: Join;
  call?: string;
  task?: string;
  error?: string;
  sleep?: string;
  deadline?: string;
}

/** A concurrence's progress. */
export interface Join {
  awaited: number;
  limit?: number;
  remaining: "cancel" | "forget" | "wait";
  merge?: "isolate" | "stack" | "ignore";
  over?: boolean;
  /** The branch whose reply met `over_if`. */
  winner?: number;
}

/** A field or variable in one layer. With no value it is unset there. */
export interface Entry {
  value?: Json;
  /** The parts of it that this layer has written, when that is not all of it. */
  paths?: readonly Path[];
}

export type Layer = [name: string, entry: Entry][];

export interface Call {
  frame: string;
  participant: string;
  params: JsonObject;
  at: number;
  cancel?: CancelReason;
}

export interface Tables {
  run: Header;
  trees: Tree;
  frames: Frame;
  agenda: string;
  calls: Call;
  timers: { frame: string; at: number };
  tasks: Call;
  answers: { participant: string; answers: JsonObject; by?: string; at: number };
  errors: Failure & { frame: string; at: number };
  /** How the node at each place last ended. */
  marks: "finished" | "skipped" | "cancelled" | "handled";
  /** An iterator's items, by its frame. */
  lists: readonly Json[];
  [children: `children/${string}`]: true;
  [layer: `fields/${string}` | `variables/${string}`]: Entry;
  /** Fields that a frame holds for later: each branch's reply, or those at a failure. */
  [held: `held/${string}`]: Layer;
}

export type Table = keyof Tables;

/** With no value, it deletes the record. */
export type Write = readonly [table: string, key: string, value?: unknown];
