// Joining the fields of the branches that have replied.
import type { Machine } from "../interpreter/machine.ts";
import type { Frame, Join, Layer } from "../interpreter/records.ts";
import { type Edit, layerValues } from "../interpreter/scope.ts";
import { checkExtent } from "../json.ts";

export function mergeBranches(machine: Machine, frame: Frame, { merge, winner }: Join): void {
  // In the order in which they replied.
  const replies = machine.entries(`held/${frame.id}`);
  if (merge === "ignore" || replies.length === 0) return;
  const scope = machine.scope(frame);
  if (merge === undefined) {
    const rank = ([branch]: [string, Layer]) => (Number(branch) === winner ? Number.MAX_VALUE : Number(branch));
    const edits = replies.sort((a, b) => rank(a) - rank(b)).flatMap(([, layer]) => scope.changesIn(layer));
    scope.write("fields", edits);
    return;
  }
  const before = scope.entries("fields");
  const results = replies.map(([, layer]) => layerValues([...before, ...layer]));
  checkExtent(results, `The result of merge_type ${merge}`);
  const cleared = before.map(([name]): Edit => [[name], undefined]);
  const placed: Edit[] =
    merge === "stack" ? [[["stack"], results]] : replies.map(([branch], i) => [[branch], results[i]]);
  scope.write("fields", [...cleared, ...placed]);
}
