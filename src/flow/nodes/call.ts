import type { Machine } from "../interpreter/machine.ts";
import type { Behaviour, Kind, Node } from "../interpreter/program.ts";
import type { Frame } from "../interpreter/records.ts";
import { checkExtent, type JsonObject, toText } from "../json.ts";
import { parseQuestions } from "../language/questions.ts";
import { address, objectTemplate, type Template, valueTemplate } from "../language/template.ts";
import { quote, refuse } from "../refusal.ts";
import { checkLeaf } from "./leaf.ts";

type Callee = "participant" | "subprocess" | "participant or subprocess";

/** A subprocess sees its callers' definitions. A detached frame has no callers, and sees those around its node. */
function findDefinition(machine: Machine, frame: Frame, name: string): Node | undefined {
  let outermost = frame;
  for (let caller: Frame | undefined = frame; caller; caller = machine.parentOf(caller)) {
    const found = caller.variables && machine.nodeAt(caller.place).definitions?.get(name);
    if (found) return found;
    outermost = caller;
  }
  for (let node: Node | undefined = machine.nodeAt(outermost.place); node; node = node.parent) {
    if (node.definitions?.has(name)) return node.definitions.get(name);
  }
  // A tree given to `reapply` holds its own definitions, whether or not its root is a define.
  return frame.place[0] === "r" ? machine.nodeAt(frame.place.split(".")[0]).definitions?.get(name) : undefined;
}

function calling(callee: Callee, nameOf: Template<string>, attributes: JsonObject): Behaviour {
  const paramsOf = objectTemplate(attributes);
  return {
    enter(machine, frame) {
      const scope = machine.scope(frame);
      const name = nameOf(scope);
      const definition = callee !== "participant" && findDefinition(machine, frame, name);
      if (definition) {
        const given = Object.entries(attributes).map(
          ([key, value]) => [address(key, "variables")(scope), valueTemplate(value)(scope)] as const,
        );
        const inner = machine.scope(machine.start(frame, definition.place, { variables: true }));
        for (const [place, value] of given) inner.set(place, value);
        return;
      }
      const found = callee !== "subprocess" && machine.world.participant(name);
      if (!found) refuse(`There is no ${callee} named ${quote(name)}. Register or define it, and replay this error.`);
      const params = { ...found.params, ...paramsOf(scope) };
      checkExtent(params, `The params of ${name}`);
      if (found.kind === "task") parseQuestions(params.ask);
      machine.callParticipant(frame, found.kind, name, params);
    },
  };
}

function nameTemplate(text: string): Template<string> {
  const value = valueTemplate(text);
  return (values) => toText(value(values));
}

/** Questions that are written out for a known task are checked at launch, since no replay could put them right. */
function callingByName(callee: Callee, name: string, attributes: JsonObject): Behaviour {
  const behaviour = calling(callee, nameTemplate(name), attributes);
  const { ask } = attributes;
  if (callee === "subprocess" || ask === undefined || JSON.stringify(ask).includes("$")) return behaviour;
  return { ...behaviour, check: (world) => void (world.participant(name)?.kind === "task" && parseQuestions(ask)) };
}

function byRef(callee: Callee): Kind {
  return (attributes, node) => {
    checkLeaf(node);
    const ref =
      attributes.takeText("ref") ?? attributes.takeBare() ?? refuse(`It needs a ref that names the ${callee}.`);
    return callingByName(callee, ref, attributes.takeRest());
  };
}

export const participant = byRef("participant");
export const subprocess = byRef("subprocess");

export const bareName: Kind = (attributes, node) => {
  checkLeaf(node);
  return callingByName("participant or subprocess", node.name, attributes.takeRest());
};

/** A node that calls `name` on behalf of another, and has none of its attributes. */
export function namedHandler({ place }: Node, name: string): Node {
  return { place, name, children: [], behaviour: calling("participant or subprocess", () => name, {}) };
}
