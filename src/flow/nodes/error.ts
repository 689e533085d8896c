import type { Kind } from "../interpreter/program.ts";
import { toText } from "../json.ts";
import { valueTemplate } from "../language/template.ts";
import { checkLeaf } from "./leaf.ts";

export const error: Kind = (attributes, node) => {
  checkLeaf(node);
  const message = valueTemplate(
    attributes.take("msg", "message") ?? attributes.takeBare() ?? "The flow reached an error node.",
  );
  return {
    enter(machine, frame) {
      throw new Error(toText(message(machine.scope(frame))));
    },
  };
};
