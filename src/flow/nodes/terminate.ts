import { cancelRun } from "../interpreter/halting.ts";
import type { Kind } from "../interpreter/program.ts";
import { checkLeaf } from "./leaf.ts";

export const terminate: Kind = (_, node) => {
  checkLeaf(node);
  return {
    enter: (machine, frame) => machine.schedule(frame, "interrupt"),
    interrupt(machine, frame) {
      cancelRun(machine, "cancel");
      // Inside clean-up, which a second cancel does not reach.
      if (!frame.ending) machine.finish(frame);
    },
  };
};
