import type { Kind } from "../interpreter/program.ts";
import { parseCondition } from "../language/condition.ts";
import { refuse } from "../refusal.ts";

export const conditional: Kind = (attributes, { children }) => {
  const test = parseCondition(attributes.take("test", "t") ?? attributes.takeBare() ?? refuse("It needs a test."));
  return {
    enter(machine, frame) {
      const child = children[test(machine.scope(frame)) ? 0 : 1];
      if (child) machine.start(frame, child.place);
      else machine.finish(frame);
    },
  };
};
