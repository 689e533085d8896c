import { PixmillError } from "../../errors/pixmill-error.ts";
import type { JsonObject } from "../json.ts";
import type { Tree } from "../language/tree.ts";
import { LIMITS } from "../limits.ts";
import { namedHandler } from "../nodes/call.ts";
import { compile, type Node } from "./program.ts";
import type { Action, Frame, Header } from "./records.ts";
import { Scope } from "./scope.ts";
import { Draft, type State } from "./state.ts";

/** All that a step knows of the world outside the run. */
export interface Surroundings {
  now: number;
  /** The participant of this name: whether it is called or waits for a person, and its default params. */
  participant(name: string): { kind: "call" | "task"; params: JsonObject } | undefined;
  /** The participant or subprocess to tell of an error that nothing handles. */
  onError?: string;
}

/** Something that happened in a step, for the engine's event stream. `key` names the call, task or error. */
export type Notice =
  | { type: "called" | "replied" | "task" | "answered"; key: string; participant: string }
  | { type: "error"; key: string; message: string }
  | { type: "handled"; message: string };

/** A step in progress: the draft of the next state, and the moves that nodes make on it. */
export class Machine extends Draft {
  readonly world: Surroundings;
  readonly notices: Notice[] = [];
  /** Whether this step has called a participant. */
  hasCalled = false;
  /** The end of the agenda. Most of it is done within the step, and only the rest is ever stored. */
  readonly scheduled: string[] = [];
  #header: Header | undefined;

  constructor(state: State, world: Surroundings) {
    super(state);
    this.world = world;
  }

  editHeader(): Header {
    this.#header ??= this.edit("run", "header");
    return this.#header;
  }

  editFrame(id: string): Frame {
    return this.edit("frames", id);
  }

  newKey(): string {
    return String(++this.editHeader().serial);
  }

  nodeAt(place: string): Node {
    const dot = place.indexOf(".");
    const root = dot < 0 ? place : place.slice(0, dot);
    return compile(this.get("trees", root) as Tree, root).get(place) as Node;
  }

  nodeOf({ place, ref }: Frame): Node {
    return ref === undefined ? this.nodeAt(place) : namedHandler(this.nodeAt(place), ref);
  }

  scope(frame: Frame): Scope {
    return new Scope(this, frame);
  }

  children(frame: Frame): Frame[] {
    return this.entries(`children/${frame.id}`).map(([id]) => this.editFrame(id));
  }

  /** Whether nothing that the frame has started is still going. */
  isIdle(frame: Frame): boolean {
    return frame.call === undefined && this.size(`children/${frame.id}`) === 0;
  }

  /** Frames take turns, so branches advance side by side. A frame has one next action: a later one replaces it. */
  schedule(frame: Frame, action: Action): void {
    frame.next = action;
    this.scheduled.push(frame.id);
  }

  finish(frame: Frame): void {
    this.clearTimer(frame, "deadline");
    this.schedule(frame, "leave");
  }

  /** Starts the node at a place, under `parent`. */
  start(parent: Frame, place: string, details?: Partial<Frame>): Frame {
    if (parent.depth >= LIMITS.depth) {
      const message = `Nodes are nested ${LIMITS.depth} deep. End the recursion with a condition, or use an iterator.`;
      throw new PixmillError("too-large", message);
    }
    if (this.size("frames") >= LIMITS.liveNodes) {
      const message = `The run has ${LIMITS.liveNodes} live nodes. Give its concurrent_iterator a limit.`;
      throw new PixmillError("too-large", message);
    }
    const frame: Frame = { id: this.newKey(), parent: parent.id, place, depth: parent.depth + 1, ...details };
    this.set("frames", frame.id, frame);
    this.set(`children/${parent.id}`, frame.id, true);
    this.schedule(frame, "enter");
    return frame;
  }

  /** A frame with no parent, and with a copy of all that `source` sees. */
  addRoot(details: Partial<Frame> & Pick<Frame, "place">, source?: Frame): Frame {
    const root: Frame = { depth: 0, ...details, id: this.newKey(), fields: true, variables: true };
    this.set("frames", root.id, root);
    for (const space of ["fields", "variables"] as const) {
      const values = source ? this.scope(source).all(space) : {};
      for (const [name, value] of Object.entries(values)) this.set(`${space}/${root.id}`, name, { value });
    }
    return root;
  }

  setTimer(frame: Frame, purpose: "sleep" | "deadline", at: number): void {
    const key = this.newKey();
    frame[purpose] = key;
    this.set("timers", key, { frame: frame.id, at });
  }

  clearTimer(frame: Frame, purpose: "sleep" | "deadline"): void {
    if (frame[purpose] === undefined) return;
    this.set("timers", frame[purpose], undefined);
    frame[purpose] = undefined;
  }

  callParticipant(frame: Frame, kind: "call" | "task", participant: string, params: JsonObject): void {
    const key = this.newKey();
    frame[kind] = key;
    this.set(`${kind}s`, key, { frame: frame.id, participant, params, at: this.world.now });
    this.notices.push({ type: kind === "call" ? "called" : "task", key, participant });
    this.hasCalled ||= kind === "call";
  }
}
