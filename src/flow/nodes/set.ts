import type { Behaviour, Kind } from "../interpreter/program.ts";
import type { Json } from "../json.ts";
import { type Address, address, type Template, valueTemplate } from "../language/template.ts";
import type { Attributes } from "../language/tree.ts";
import { refuse } from "../refusal.ts";
import { checkLeaf } from "./leaf.ts";

type Assignment = readonly [Template<Address>, Template<Json | undefined>];

/** The field or variable that an attribute names: `field` or `var` in the given spelling, such as `to_field`. */
export function takeAddress(attributes: Attributes, spell = (word: string) => word): Template<Address> | undefined {
  const field = attributes.takeText(spell("field"), spell("f"), spell("fld"));
  const variable = attributes.takeText(spell("var"), spell("v"), spell("variable"));
  if (field !== undefined && variable !== undefined) refuse(`It takes ${spell("field")} or ${spell("var")}, not both.`);
  if (field !== undefined) return address(field);
  return variable === undefined ? undefined : address(variable, "variables");
}

export function valueFrom(source: Template<Address> | undefined): Template<Json> | undefined {
  return source && ((values) => values.read(source(values)) ?? null);
}

function assigning(assignments: Assignment[]): Behaviour {
  if (assignments.length === 0) refuse("It needs a field or a var.");
  return {
    enter(machine, frame) {
      const scope = machine.scope(frame);
      for (const [target, value] of assignments) scope.set(target(scope), value(scope));
      machine.finish(frame);
    },
  };
}

export const set: Kind = (attributes, node) => {
  checkLeaf(node);
  const target = takeAddress(attributes);
  if (!target) {
    const pairs = Object.entries(attributes.takeRest());
    return assigning(pairs.map(([name, value]) => [address(name), valueTemplate(value)]));
  }
  const copied = valueFrom(takeAddress(attributes, (word) => `${word}_value`));
  if (copied) return assigning([[target, copied]]);
  const value = attributes.take("value", "val");
  if (value === undefined)
    refuse("It needs a value. To set a field that is named field or var, write f:field or f:var.");
  return assigning([[target, valueTemplate(value)]]);
};

export const unset: Kind = (attributes, node) => {
  checkLeaf(node);
  const target = takeAddress(attributes);
  const bare = target ? undefined : attributes.takeBare();
  const chosen = target ?? (bare === undefined ? undefined : address(bare));
  return assigning(chosen ? [[chosen, () => undefined]] : []);
};
