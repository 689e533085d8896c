// What the two iterators share: the items, the body, and where each item is put.
import type { Machine } from "../interpreter/machine.ts";
import type { Node, Program } from "../interpreter/program.ts";
import type { Frame } from "../interpreter/records.ts";
import { checkExtent, isList, isObject, type Json } from "../json.ts";
import { unlessBlank, wholeNumber } from "../language/quantities.ts";
import { address, checkedTemplate, valueTemplate } from "../language/template.ts";
import type { Attributes } from "../language/tree.ts";
import { quote, refuse } from "../refusal.ts";
import { inTurn } from "./sequence.ts";
import { takeAddress, valueFrom } from "./set.ts";

function toList(value: Json): readonly Json[] {
  if (value === null || isList(value)) return value ?? [];
  if (isObject(value)) return Object.entries(value);
  if (typeof value !== "string") refuse(`${quote(value)} is not a list. To count, use times.`);
  const items = value.split(",").map((item) => item.trim());
  return items.slice(0, items.findLastIndex(Boolean) + 1);
}

/** Several children make one sequence. */
function bodyOf(node: Node, program: Program): string {
  if (node.children.length === 1) return node.children[0].place;
  const place = `${node.place}.each`;
  program.set(place, {
    place,
    name: "sequence",
    parent: node,
    children: node.children,
    behaviour: inTurn(node.children),
  });
  return place;
}

export function takeItems(attributes: Attributes, node: Node, program: Program) {
  const times = attributes.take("times", "branches");
  const on = attributes.take("on", "on_val", "on_value");
  const stored = valueFrom(takeAddress(attributes, (word) => `on_${word}`));
  if ([times, on, stored].filter((source) => source !== undefined).length !== 1) {
    refuse("It needs one of on, on_field, on_var and times.");
  }
  const count = checkedTemplate(times ?? null, unlessBlank(wholeNumber("times", 0)));
  const list = stored ?? valueTemplate(on ?? null);
  const target = takeAddress(attributes, (word) => `to_${word}`) ?? address(attributes.takeText("to") ?? "v:i");
  const body = bodyOf(node, program);
  return {
    /** Settles the items for this frame, and gives their count. */
    fix(machine: Machine, frame: Frame): number {
      const scope = machine.scope(frame);
      if (times !== undefined) return count(scope) ?? 0;
      const items = toList(list(scope));
      checkExtent(items, "The list");
      machine.set("lists", frame.id, items);
      return items.length;
    },

    start(machine: Machine, frame: Frame, index: number, details?: Partial<Frame>): void {
      const item = times === undefined ? machine.get("lists", frame.id)?.[index] : index;
      const scope = machine.scope(machine.start(frame, body, details));
      scope.write("variables", [[["ii"], index]]);
      scope.set(target(scope), item);
    },
  };
}
