// Where a failure goes: to the nearest `on_error` that has something to do about it, or else to an operator.
import type { Failure, Handler, Remedy } from "../language/on-error.ts";
import { cancel, halt, toFailure } from "./halting.ts";
import type { Machine } from "./machine.ts";
import type { Frame } from "./records.ts";

export function startHandler(machine: Machine, frame: Frame, handler: Handler): void {
  if ("place" in handler) machine.start(frame, handler.place);
  else machine.start(frame, frame.place, handler);
}

function describe({ stack: _, ...failure }: Failure, frame: Frame, at: number) {
  return { ...failure, place: frame.place, at };
}

function findRemedy(machine: Machine, guard: Frame, failure: Failure): Remedy | undefined {
  const scope = machine.scope(guard);
  const rules = machine.nodeOf(guard).onError ?? [];
  for (const [index, rule] of rules.entries()) {
    const failures = rules.map((_, i) => (guard.failures?.[i] ?? 0) + Number(i === index));
    const remedy = rule.matches(failure, scope) && rule.remedy(failures[index], scope);
    if (!remedy) continue;
    machine.editFrame(guard.id).failures = failures;
    return remedy;
  }
}

function park(machine: Machine, frame: Frame, failure: Failure, root: Frame): void {
  const { now, onError } = machine.world;
  frame.error = machine.newKey();
  machine.set("errors", frame.error, { ...failure, frame: frame.id, at: now });
  machine.notices.push({ type: "error", key: frame.error, message: failure.message });
  if (onError === undefined || root.detached === "onError") return;
  const messenger = machine.addRoot({ place: frame.place, ref: onError, detached: "onError" }, frame);
  machine.scope(messenger).write("fields", [[["__error__"], describe(failure, frame, now)]]);
  machine.schedule(messenger, "enter");
}

/** Clean-up that has itself failed would never end, so it is given up when a handler takes the failure. */
function abandonCleanUp(machine: Machine, path: Frame[]): void {
  for (const { id, parent } of path) {
    if (machine.frame(parent as string).ending?.kind === "on_cancel") cancel(machine, machine.editFrame(id));
  }
}

function beginRescue(machine: Machine, guard: Frame, failed: Frame, failure: Failure, remedy: Remedy): void {
  const branches = machine.scope(failed).entries("fields", guard.depth);
  const __error__ = { value: describe(failure, failed, machine.world.now) };
  machine.clear(`held/${guard.id}`);
  machine.set(`held/${guard.id}`, "failure", [...branches, ["__error__", __error__]]);
  halt(machine, guard, { kind: "rescue", failure, remedy });
  // A handler or a retry gets the fields as they were at the failure, whatever the clean-up writes.
  if (remedy.action !== "pass") for (const child of machine.children(guard)) child.fields = true;
}

/** `isFinal` keeps the frame's own `on_error` out of it: what failed was its attempt to handle or to clean up. */
export function routeFailure(machine: Machine, failed: Frame, failure: Failure, isFinal = false): void {
  failed.ending = undefined;
  const chain: Frame[] = [];
  for (let frame: Frame | undefined = failed; frame; frame = machine.parentOf(frame)) chain.push(frame);
  for (const [index, guard] of chain.entries()) {
    // A frame that is ending handles nothing more, which is why a handler's own failure goes outward.
    if (guard.ending?.kind !== "rescue") {
      if (guard.ending || guard.detached === "remaining" || (isFinal && index === 0)) continue;
      let remedy: Remedy | undefined;
      try {
        remedy = findRemedy(machine, guard, failure);
      } catch (error) {
        failure = { ...failure, message: `${failure.message} Then on_error failed: ${toFailure(error).message}` };
        break;
      }
      if (!remedy) continue;
      if (remedy.action === "park") break;
      beginRescue(machine, machine.editFrame(guard.id), failed, failure, remedy);
    }
    abandonCleanUp(machine, chain.slice(0, index));
    machine.notices.push({ type: "handled", message: failure.message });
    return;
  }
  park(machine, failed, failure, chain[chain.length - 1]);
}

/** Runs the node again from its start. */
export function restart(machine: Machine, frame: Frame): void {
  frame.ending = frame.position = frame.join = undefined;
  machine.clear(`held/${frame.id}`);
  machine.schedule(frame, "enter");
}

/** The guarded block is gone, and its clean-up is done. */
export function applyRemedy(machine: Machine, guard: Frame, failure: Failure, { action, delay }: Remedy): void {
  if (delay) {
    guard.ending = { kind: "rescue", failure, remedy: { action } };
    machine.setTimer(guard, "sleep", machine.world.now + delay);
    return;
  }
  const scope = machine.scope(guard);
  scope.write("fields", scope.changesIn([...new Map(machine.get(`held/${guard.id}`, "failure"))]));
  guard.ending = { kind: "replaced" };
  if (action === "retry") restart(machine, guard);
  else if (typeof action === "object") startHandler(machine, guard, action);
  else machine.finish(guard);
}
