// Stopping work. A frame that is halted waits until nothing under it is left, so clean-up runs from the inside out.
import type { Failure } from "../language/on-error.ts";
import type { Machine } from "./machine.ts";
import type { CancelReason, Ending, Frame } from "./records.ts";

export function toFailure(error: unknown): Failure {
  const { name, message, code, stack } = Object(error);
  const text =
    typeof message === "string" ? message : typeof error === "object" ? "A value was thrown." : String(error);
  const failure: Failure = { name: typeof name === "string" ? name : "Error", message: text.slice(0, 4000) };
  if (typeof code === "string") failure.code = code;
  if (typeof stack === "string") failure.stack = stack.slice(0, 4000);
  return failure;
}

export function halt(machine: Machine, frame: Frame, ending: Ending, reason: CancelReason = "cancel"): void {
  frame.ending = ending;
  frame.next = undefined;
  machine.clearTimer(frame, "sleep");
  machine.clearTimer(frame, "deadline");
  for (const kind of ["task", "error"] as const) {
    if (frame[kind] !== undefined) machine.set(`${kind}s`, frame[kind], undefined);
    frame[kind] = undefined;
  }
  if (frame.call !== undefined) {
    const call = machine.edit("calls", frame.call);
    if (!call.cancel || reason === "kill") call.cancel = reason;
  }
  for (const child of machine.children(frame)) cancel(machine, child, reason);
  if (machine.isIdle(frame)) machine.schedule(frame, "halted");
}

export function cancel(machine: Machine, frame: Frame, reason: CancelReason = "cancel"): void {
  const isCancelled = frame.ending?.kind === "cancel" || frame.ending?.kind === "on_cancel";
  if (isCancelled && reason !== "kill") return;
  // A node that has not begun, or that has done its work, has nothing to clean up.
  const quietly = reason === "kill" || frame.next === "enter" || frame.next === "leave";
  halt(machine, frame, { kind: "cancel", quietly }, reason);
}

export function cancelRun(machine: Machine, reason: "cancel" | "kill"): void {
  if (machine.header.paused) machine.editHeader().paused = undefined;
  for (const [id, { parent }] of machine.entries("frames")) {
    if (parent === undefined) cancel(machine, machine.editFrame(id), reason);
  }
}

export function fail(machine: Machine, frame: Frame, failure: Failure, reason?: CancelReason): void {
  halt(machine, frame, { kind: "fail", failure, final: frame.ending && true }, reason);
}

/** Whatever `work` throws becomes a failure of this frame. */
export function attempt(machine: Machine, frame: Frame, work: () => void): void {
  try {
    work();
  } catch (error) {
    // Where the interpreter was is of no use to the definition's author.
    const { stack: _, ...failure } = toFailure(error);
    fail(machine, frame, failure);
  }
}
