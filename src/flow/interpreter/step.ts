import type { JsonObject } from "../json.ts";
import type { Failure } from "../language/on-error.ts";
import { checkAnswers, parseQuestions } from "../language/questions.ts";
import type { Tree } from "../language/tree.ts";
import { quote, StaleError } from "../refusal.ts";
import { advance } from "./agenda.ts";
import { attempt, cancelRun, fail, halt } from "./halting.ts";
import { Machine, type Notice, type Surroundings } from "./machine.ts";
import { admit } from "./program.ts";
import type { Frame, Write } from "./records.ts";
import { restart } from "./rescue.ts";
import type { Draft, State } from "./state.ts";

/** What a run can be told. Those that come from calls and timers may come late or twice, and are then dropped. */
export type RunEvent =
  | { type: "launch"; tree: Tree; fields: JsonObject }
  | { type: "reply"; key: string; fields?: JsonObject; failure?: Failure }
  | { type: "timer"; key: string }
  | { type: "answer"; key: string; answers: JsonObject; by?: string }
  | { type: "replay"; key: string; fields: JsonObject }
  | { type: "reapply"; node: string; tree: Tree }
  | { type: "continue" | "pause" | "resume" | "cancel" | "kill" };

/** What the engine must do for a step. Each is also a record of the state, and so is committed with it. */
export interface Command {
  type: "call" | "cancel" | "forget-call" | "set-timer" | "clear-timer";
  key: string;
}

type EventOf<T> = Extract<RunEvent, { type: T }>;

function launch(machine: Machine, { tree, fields }: EventOf<"launch">): void {
  if (machine.header) return;
  admit(tree, "0", machine.world);
  machine.set("run", "header", { serial: 0, head: 0, tail: 0 });
  machine.set("trees", "0", tree);
  const main = machine.addRoot({ place: "0" });
  machine.scope(main).merge(fields);
  machine.schedule(main, "enter");
}

function reply(machine: Machine, { key, fields, failure }: EventOf<"reply">): void {
  const call = machine.get("calls", key);
  if (!call) return;
  const frame = machine.editFrame(call.frame);
  machine.set("calls", key, undefined);
  frame.call = undefined;
  if (call.cancel) machine.schedule(frame, "halted");
  else if (failure) fail(machine, frame, failure);
  else {
    machine.notices.push({ type: "replied", key, participant: call.participant });
    attempt(machine, frame, () => {
      if (fields) machine.scope(frame).merge(fields);
      machine.finish(frame);
    });
  }
}

function fire(machine: Machine, { key }: EventOf<"timer">): void {
  const timer = machine.get("timers", key);
  if (!timer) return;
  const frame = machine.editFrame(timer.frame);
  const purpose = frame.deadline === key ? "deadline" : "sleep";
  machine.clearTimer(frame, purpose);
  machine.schedule(frame, purpose === "deadline" ? "expire" : frame.ending ? "halted" : "wake");
}

function answer(machine: Machine, { key, answers, by }: EventOf<"answer">): void {
  const task = machine.get("tasks", key);
  const earlier = machine.get("answers", key);
  if (earlier) throw new StaleError("conflict", `This task has been answered${earlier.by ? ` by ${earlier.by}` : ""}.`);
  if (!task) throw new StaleError("missing", "There is no such task. It may have been cancelled or have timed out.");
  const questions = parseQuestions(task.params.ask);
  if (questions) checkAnswers(questions, answers);
  machine.scope(machine.frame(task.frame)).merge(answers);
  const frame = machine.editFrame(task.frame);
  frame.task = undefined;
  machine.set("tasks", key, undefined);
  machine.set("answers", key, { participant: task.participant, answers, by, at: machine.world.now });
  machine.notices.push({ type: "answered", key, participant: task.participant });
  machine.finish(frame);
}

function replay(machine: Machine, { key, fields }: EventOf<"replay">): void {
  const error = machine.get("errors", key);
  if (!error) throw new StaleError("missing", "There is no such error. It may have been replayed already.");
  machine.scope(machine.frame(error.frame)).merge(fields);
  const frame = machine.editFrame(error.frame);
  frame.error = frame.failures = undefined;
  machine.set("errors", key, undefined);
  restart(machine, frame);
}

/** The live node with this id, or the only one at this place. */
function findFrame(machine: Machine, node: string): Frame {
  const frames = machine.entries("frames").map(([, frame]) => frame);
  const found = frames.filter(({ id, place, ref }) => id === node || (place === node && ref === undefined));
  if (found.length === 0) throw new StaleError("missing", `The run has no live node ${quote(node)}.`);
  if (found.length > 1)
    throw new StaleError("conflict", `${found.length} live nodes are at ${node}. Give the id of one.`);
  const { id, ending } = found[0];
  if (ending?.kind === "cancel" || ending?.kind === "on_cancel") {
    throw new StaleError("conflict", `The node ${quote(node)} is being cancelled.`);
  }
  return machine.editFrame(id);
}

function reapply(machine: Machine, { node, tree }: EventOf<"reapply">): void {
  const place = `r${machine.size("trees")}`;
  admit(tree, place, machine.world);
  const frame = findFrame(machine, node);
  machine.set("trees", place, tree);
  halt(machine, frame, { kind: "reapply", place });
}

function setPaused(machine: Machine, paused: true | undefined): void {
  if (machine.size("frames") > 0) machine.editHeader().paused = paused;
}

/** Each throws a refusal before it writes anything. */
const RECEIVERS: { [T in RunEvent["type"]]: (machine: Machine, event: EventOf<T>) => void } = {
  launch,
  reply,
  timer: fire,
  answer,
  replay,
  reapply,
  continue: () => {},
  pause: (machine) => setPaused(machine, true),
  resume: (machine) => setPaused(machine, undefined),
  cancel: (machine) => cancelRun(machine, "cancel"),
  kill: (machine) => cancelRun(machine, "kill"),
};

export function commandsIn(writes: readonly Write[]): Command[] {
  const commands: Command[] = [];
  for (const [table, key, record] of writes) {
    if (table === "timers") commands.push({ type: record ? "set-timer" : "clear-timer", key });
    if (table === "calls")
      commands.push({ type: !record ? "forget-call" : Object(record).cancel ? "cancel" : "call", key });
  }
  return commands;
}

export interface Step {
  next: Draft;
  /** What turns the state into the next one. */
  writes: Write[];
  commands: Command[];
  notices: Notice[];
  /** Why each refused event was refused. */
  refusals: Map<RunEvent, unknown>;
}

/**
 * The interpreter. It reads no clock and changes nothing, so a step that loses its commit is simply taken again.
 * Without `advances` it only records the events, and leaves what follows from them to another engine.
 */
export function step(state: State, events: readonly RunEvent[], world: Surroundings, advances = true): Step {
  const machine = new Machine(state, world);
  const refusals = new Map<RunEvent, unknown>();
  for (const event of events) {
    try {
      RECEIVERS[event.type](machine, event as never);
    } catch (refusal) {
      refusals.set(event, refusal);
    }
  }
  advance(machine, advances);
  const writes = machine.writes();
  return { next: machine, writes, commands: commandsIn(writes), notices: machine.notices, refusals };
}
