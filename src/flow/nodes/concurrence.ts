import { oneOf } from "../../errors/rules.ts";
import { cancel } from "../interpreter/halting.ts";
import type { Machine } from "../interpreter/machine.ts";
import type { Behaviour, Kind } from "../interpreter/program.ts";
import type { Frame, Join } from "../interpreter/records.ts";
import type { Json } from "../json.ts";
import { parseCondition } from "../language/condition.ts";
import { unlessBlank, wholeNumber } from "../language/quantities.ts";
import { checkedTemplate } from "../language/template.ts";
import type { Attributes } from "../language/tree.ts";
import { takeItems } from "./items.ts";
import { mergeBranches } from "./merge.ts";

/** A wide fan-out starts in slices, so that no one action runs long. */
const BRANCHES_AT_A_TIME = 250;

interface Branches {
  count(machine: Machine, frame: Frame): number;
  start(machine: Machine, frame: Frame, branch: number): void;
}

function takeSetting<T>(attributes: Attributes, name: string, convert: (value: Json, name: string) => T) {
  return checkedTemplate(
    attributes.take(name) ?? null,
    unlessBlank((value) => convert(value, name)),
  );
}

/** The branches that are left go to a root of their own, so that the flow can go on without them. */
function detach(machine: Machine, frame: Frame): Frame {
  const { place, depth, position, length, join } = frame;
  const heir = machine.addRoot({ place, depth, position, length, join, detached: "remaining" }, frame);
  machine.set("lists", heir.id, machine.get("lists", frame.id));
  for (const child of machine.children(frame)) {
    child.parent = heir.id;
    machine.set(`children/${heir.id}`, child.id, true);
  }
  machine.clear(`children/${frame.id}`);
  return heir;
}

function joining(attributes: Attributes, branches: Branches): Behaviour {
  const count = takeSetting(attributes, "count", wholeNumber("count"));
  const limit = takeSetting(attributes, "limit", wholeNumber("limit", 1));
  const remaining = takeSetting(attributes, "remaining", oneOf(["cancel", "forget", "wait"]));
  const merge = takeSetting(attributes, "merge_type", oneOf(["isolate", "stack", "ignore"]));
  const isOver = parseCondition(attributes.take("over_if") ?? false);

  function startBranches(machine: Machine, frame: Frame): void {
    const { position = 0, length = 0 } = frame;
    const room = (frame.join?.limit ?? Infinity) - machine.size(`children/${frame.id}`);
    const wanted = Math.min(length, position + room);
    frame.position = Math.min(wanted, position + BRANCHES_AT_A_TIME);
    for (let branch = position; branch < frame.position; branch++) branches.start(machine, frame, branch);
    if (frame.position < wanted) machine.schedule(frame, "wake");
    else if (frame.detached && machine.isIdle(frame)) machine.finish(frame);
  }

  function end(machine: Machine, frame: Frame, winner?: number): void {
    frame.join = { ...(frame.join as Join), over: true, winner };
    if (machine.isIdle(frame) && frame.position === frame.length) goOn(machine, frame);
    else machine.schedule(frame, "interrupt");
  }

  function goOn(machine: Machine, frame: Frame): void {
    mergeBranches(machine, frame, frame.join as Join);
    machine.finish(frame);
  }

  return {
    enter(machine, frame) {
      const scope = machine.scope(frame);
      const length = branches.count(machine, frame);
      const asked = count(scope) ?? length;
      const awaited = Math.min(length, asked < 0 ? Math.max(1, length + asked) : asked);
      frame.length = length;
      frame.join = { awaited, limit: limit(scope), remaining: remaining(scope) ?? "cancel", merge: merge(scope) };
      startBranches(machine, frame);
      if (awaited === 0) end(machine, frame);
    },

    wake: startBranches,

    reply(machine, frame, child) {
      const { over, awaited } = frame.join as Join;
      if (frame.detached) return startBranches(machine, frame);
      if (over) return frame.next === undefined && machine.isIdle(frame) ? goOn(machine, frame) : undefined;
      machine.set(`held/${frame.id}`, String(child.branch), machine.entries(`fields/${child.id}`));
      if (isOver(machine.scope(child))) end(machine, frame, child.branch);
      else if (machine.size(`held/${frame.id}`) >= awaited) end(machine, frame);
      else if (frame.next === undefined) startBranches(machine, frame);
    },

    interrupt(machine, frame) {
      const { remaining } = frame.join as Join;
      if (remaining !== "forget") {
        frame.length = frame.position;
        for (const child of machine.children(frame)) cancel(machine, child);
      }
      if (machine.isIdle(frame) && frame.position === frame.length) goOn(machine, frame);
      else if (remaining !== "wait") {
        startBranches(machine, detach(machine, frame));
        goOn(machine, frame);
      }
    },
  };
}

export const concurrence: Kind = (attributes, { children }) =>
  joining(attributes, {
    count: () => children.length,
    start: (machine, frame, branch) => machine.start(frame, children[branch].place, { branch, fields: true }),
  });

export const concurrentIterator: Kind = (attributes, node, program) => {
  const items = takeItems(attributes, node, program);
  return joining(attributes, {
    count: items.fix,
    start: (machine, frame, branch) => items.start(machine, frame, branch, { branch, fields: true, variables: true }),
  });
};
