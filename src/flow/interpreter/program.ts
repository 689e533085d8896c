// Compiling checks a tree and parses its templates. The result is derived from the stored tree, and is never stored.
import { PixmillError } from "../../errors/pixmill-error.ts";
import type { Json } from "../json.ts";
import { type Condition, parseCondition } from "../language/condition.ts";
import { type ErrorRule, type Handler, parseOnError } from "../language/on-error.ts";
import { duration, unlessBlank } from "../language/quantities.ts";
import { checkedTemplate, type Template, textTemplate } from "../language/template.ts";
import { Attributes, isTree, type Tree } from "../language/tree.ts";
import { bareName } from "../nodes/call.ts";
import { KINDS } from "../nodes/kinds.ts";
import { quote, refuse } from "../refusal.ts";
import type { Machine, Surroundings } from "./machine.ts";
import type { Frame } from "./records.ts";

/** What a kind of node does. Each method gets the frame as a copy that it may assign to. */
export interface Behaviour {
  /** Refuses, before the node is stored, what is wrong only with the participants that there are. */
  check?(world: Surroundings): void;
  enter(machine: Machine, frame: Frame): void;
  /** A child has finished; its layers can still be read. By default the node finishes too. */
  reply?(machine: Machine, frame: Frame, child: Frame): void;
  /** Its timer has fired, or it asked to be woken. By default it finishes. */
  wake?(machine: Machine, frame: Frame): void;
  /** It asked for a turn in which to cancel other work. */
  interrupt?(machine: Machine, frame: Frame): void;
}

export interface Node {
  place: string;
  name: string;
  parent?: Node;
  /** Without the subprocesses, which are in `definitions`. */
  children: Node[];
  definitions?: Map<string, Node>;
  behaviour: Behaviour;
  if?: Condition;
  unless?: Condition;
  timeout?: Template<number | undefined>;
  onCancel?: Template<Handler>;
  onError?: ErrorRule[];
}

/** Takes the attributes that are its own, and refuses a node that is wrong. */
export type Kind = (attributes: Attributes, node: Node, program: Program) => Behaviour;

/** A tree's nodes, by their places. */
export type Program = Map<string, Node>;

class DefinitionError extends PixmillError {}

function placed(error: unknown, place: string, name: string | undefined): unknown {
  if (!(error instanceof PixmillError) || error instanceof DefinitionError) return error;
  const node = name === undefined ? place : `${place} (${name})`;
  return new DefinitionError(error.code, `The definition is wrong at node ${node}. ${error.message}`);
}

function ifGiven<T>(value: Json | undefined, parse: (value: Json) => T): T | undefined {
  return value === undefined || value === null ? undefined : parse(value);
}

function readCommonAttributes(attributes: Attributes, node: Node, program: Program): void {
  const addHandler = (tree: Tree, name: string) => addNode(tree, `${node.place}.${name}`, node, program).place;
  node.if = ifGiven(attributes.take("if"), parseCondition);
  node.unless = ifGiven(attributes.take("unless"), parseCondition);
  node.timeout = ifGiven(attributes.take("timeout"), (value) => checkedTemplate(value, unlessBlank(duration)));
  node.onError = ifGiven(attributes.take("on_error"), (value) =>
    parseOnError(value, (tree, index) => addHandler(tree, `on_error${index || ""}`)),
  );
  node.onCancel = ifGiven(attributes.take("on_cancel") || null, (value): Template<Handler> => {
    if (typeof value === "string") {
      const name = textTemplate(value);
      return (values) => ({ ref: name(values) });
    }
    if (!isTree(value)) refuse(`on_cancel must be a name or a tree, not ${quote(value)}.`);
    const handler = { place: addHandler(value, "on_cancel") };
    return () => handler;
  });
}

/** A kind's name that is nearly right would be taken for a participant's, and fail only when the run got there. */
function kindOf(name: string): Kind {
  const kind = KINDS.get(name);
  if (kind) return kind;
  const meant = name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/^\s+|[\s.]+$/g, "");
  if (KINDS.has(meant))
    refuse(`Write ${quote(meant)}, not ${quote(name)}. To call a participant of that name, use ref.`);
  if (name !== name.trim()) refuse(`The name ${quote(name)} has a space at one end.`);
  return bareName;
}

function addNode(tree: unknown, place: string, parent: Node | undefined, program: Program): Node {
  try {
    if (!isTree(tree) || tree[0] === "") refuse(`A node is [name, attributes, children], not ${quote(tree)}.`);
    const [name, given, children] = tree;
    const node = { place, name, parent, children: [] as Node[] } as Node;
    program.set(place, node);
    if (!parent || name === "define") node.definitions = new Map();
    const attributes = new Attributes(given);
    readCommonAttributes(attributes, node, program);
    for (const [i, child] of children.entries()) {
      const added = addNode(child, `${place}.${i}`, node, program);
      if (added.name !== "define") node.children.push(added);
    }
    node.behaviour = kindOf(name)(attributes, node, program);
    attributes.checkAllTaken();
    return node;
  } catch (error) {
    throw placed(error, place, isTree(tree) ? tree[0] : undefined);
  }
}

const programs = new WeakMap<object, Program>();

/** `root` is the place of the tree itself: `0` for the one that a run was launched with. */
export function compile(tree: Tree, root: string): Program {
  let program = programs.get(tree);
  if (!program?.has(root)) {
    program = new Map();
    addNode(tree, root, undefined, program);
    programs.set(tree, program);
  }
  return program;
}

/** Compiles a tree that is about to be stored, and holds it against the participants that are known now. */
export function admit(tree: Tree, root: string, world: Surroundings): void {
  for (const { behaviour, place, name } of compile(tree, root).values()) {
    try {
      behaviour.check?.(world);
    } catch (error) {
      throw placed(error, place, name);
    }
  }
}
