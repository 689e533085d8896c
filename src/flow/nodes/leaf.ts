import type { Node } from "../interpreter/program.ts";
import { refuse } from "../refusal.ts";

/** Children that would never run are most often the sign of a misspelled name. */
export function checkLeaf({ name, children }: Node): void {
  if (children.length === 0) return;
  const blocks = "define, sequence, concurrence, iterator, concurrent_iterator and if";
  refuse(`${name} cannot have children. The nodes that can are ${blocks}.`);
}
