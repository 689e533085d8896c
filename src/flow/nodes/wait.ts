import type { Kind } from "../interpreter/program.ts";
import { duration, instant } from "../language/quantities.ts";
import { checkedTemplate } from "../language/template.ts";
import { refuse } from "../refusal.ts";
import { checkLeaf } from "./leaf.ts";

export const wait: Kind = (attributes, node) => {
  checkLeaf(node);
  const until = attributes.take("until");
  const time = until
    ? checkedTemplate(until, instant)
    : checkedTemplate(attributes.take("for") ?? attributes.takeBare() ?? refuse("It needs for or until."), duration);
  return {
    enter: (machine, frame) =>
      machine.setTimer(frame, "sleep", time(machine.scope(frame)) + (until ? 0 : machine.world.now)),
  };
};
