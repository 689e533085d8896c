// The life of a frame: it is entered, waits for what it has started, and leaves.
import { attempt, fail } from "./halting.ts";
import type { Machine } from "./machine.ts";
import { type Action, type Ending, type Frame, MAIN, type Tables } from "./records.ts";
import { applyRemedy, routeFailure, startHandler } from "./rescue.ts";

/** A step does this much and then is committed, so that an endless loop in one run leaves room for the others. */
const ACTIONS_A_STEP = 1000;

function enter(machine: Machine, frame: Frame): void {
  const node = machine.nodeOf(frame);
  const scope = machine.scope(frame);
  if (node.if?.(scope) === false || node.unless?.(scope)) {
    leave(machine, frame, "skipped");
    return;
  }
  const timeout = node.timeout?.(scope);
  if (timeout !== undefined) machine.setTimer(frame, "deadline", machine.world.now + timeout);
  node.behaviour.enter(machine, frame);
}

function tellParent(machine: Machine, parent: Frame, child: Frame): void {
  if (parent.ending) {
    if (machine.isIdle(parent)) machine.schedule(parent, "halted");
    return;
  }
  const { reply } = machine.nodeOf(parent).behaviour;
  if (reply) attempt(machine, parent, () => reply(machine, parent, child));
  else machine.finish(parent);
}

function leave(machine: Machine, frame: Frame, mark: Tables["marks"]): void {
  const { id, parent, place } = frame;
  machine.clearTimer(frame, "deadline");
  const standsForNode = frame.ref === undefined && !frame.detached;
  if (standsForNode && machine.get("marks", place) !== mark) machine.set("marks", place, mark);
  if (id === MAIN) machine.editHeader().outcome = mark === "cancelled" ? "cancelled" : "completed";
  if (parent !== undefined) {
    machine.set(`children/${parent}`, id, undefined);
    tellParent(machine, machine.editFrame(parent), frame);
  }
  if (frame.fields && id !== MAIN) machine.clear(`fields/${id}`);
  if (frame.variables) machine.clear(`variables/${id}`);
  if (frame.join || frame.ending) machine.clear(`held/${id}`);
  if (machine.get("lists", id)) machine.set("lists", id, undefined);
  machine.set("frames", id, undefined);
}

/** Nothing is left under a frame that was halted. */
function halted(machine: Machine, frame: Frame): void {
  const ending = frame.ending as Ending;
  const { onCancel } = machine.nodeOf(frame);
  if (ending.kind === "fail") routeFailure(machine, frame, ending.failure, ending.final);
  else if (ending.kind === "rescue") applyRemedy(machine, frame, ending.failure, ending.remedy);
  else if (ending.kind === "reapply") {
    frame.ending = { kind: "replaced" };
    machine.start(frame, ending.place);
  } else if (ending.kind === "cancel" && onCancel && !ending.quietly && frame.detached !== "remaining") {
    frame.ending = { kind: "on_cancel" };
    startHandler(machine, frame, onCancel(machine.scope(frame)));
  } else leave(machine, frame, ending.kind === "replaced" ? "handled" : "cancelled");
}

const ACTIONS: Record<Action, (machine: Machine, frame: Frame) => void> = {
  enter,
  halted,
  leave: (machine, frame) => leave(machine, frame, frame.ending ? "handled" : "finished"),
  interrupt: (machine, frame) => machine.nodeOf(frame).behaviour.interrupt?.(machine, frame),
  wake(machine, frame) {
    const { wake } = machine.nodeOf(frame).behaviour;
    if (wake) wake(machine, frame);
    else machine.finish(frame);
  },
  expire(machine, frame) {
    const message = `${frame.ref ?? machine.nodeOf(frame).name} ran past its timeout.`;
    fail(machine, frame, { name: "PixmillError", code: "timeout", message }, "timeout");
  },
};

const MAY_CANCEL = new Set<Action | undefined>(["halted", "interrupt", "expire"]);

/** Takes the next action of a frame, unless that must wait for the next step. */
function act(machine: Machine, id: string): boolean {
  const action = machine.get("frames", id)?.next;
  if (!action) return true;
  // A branch that has reached its participant does call it, so the call goes out before anything can cancel it.
  if (machine.hasCalled && MAY_CANCEL.has(action)) return false;
  const frame = machine.editFrame(id);
  frame.next = undefined;
  attempt(machine, frame, () => ACTIONS[action](machine, frame));
  return true;
}

/** Works through the agenda if `advances`, and stores what is left of it. */
export function advance(machine: Machine, advances: boolean): void {
  const { scheduled } = machine;
  let budget = advances && !machine.header?.paused ? ACTIONS_A_STEP : 0;
  let taken = 0;
  for (; budget > 0 && machine.size("agenda") > 0; budget--) {
    const key = String(machine.header.head);
    if (!act(machine, machine.get("agenda", key) as string)) break;
    machine.set("agenda", key, undefined);
    machine.editHeader().head++;
  }
  if (machine.size("agenda") === 0) {
    while (taken < budget && taken < scheduled.length && act(machine, scheduled[taken])) taken++;
  }
  for (const id of scheduled.slice(taken)) machine.set("agenda", String(machine.editHeader().tail++), id);
}
