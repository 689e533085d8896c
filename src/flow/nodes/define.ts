import type { Kind } from "../interpreter/program.ts";
import { quote, refuse } from "../refusal.ts";
import { inTurn } from "./sequence.ts";

/** The root runs at once. Any other is hoisted to the `define` around it, and runs when it is called. */
export const define: Kind = (attributes, node) => {
  const name = attributes.takeText("name") ?? attributes.takeBare();
  attributes.take("revision", "rev");
  let owner = node.parent;
  while (owner && !owner.definitions) owner = owner.parent;
  if (name && owner?.definitions?.has(name)) refuse(`Another define beside it is named ${quote(name)} too.`);
  owner?.definitions?.set(name || refuse("A define inside another needs a name to be called by."), node);
  return inTurn(node.children);
};
