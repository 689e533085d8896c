import { retryDelay } from "../../scheduler/retry.ts";
import { isList, type Json } from "../json.ts";
import { quote, refuse } from "../refusal.ts";
import { duration, wholeNumber } from "./quantities.ts";
import {
  checkedTemplate,
  patternTemplate,
  splitOutside,
  type Template,
  textTemplate,
  type Values,
} from "./template.ts";
import { isTree, type Tree } from "./tree.ts";

/** What is stored of a thrown error. */
export type Failure = { name: string; message: string; code?: string; stack?: string };

/** A handler to run: a participant or subprocess by its name, or a tree by its place. */
export type Handler = { ref: string } | { place: string };
/** `park` keeps the error from the handlers further out. */
export type Remedy = { action: "retry" | "pass" | "park" | Handler; delay?: number };

export interface ErrorRule {
  matches(failure: Failure, values: Values): boolean;
  /** What to do about the nth failure that this rule has met, if it has anything left to do. */
  remedy(failures: number, values: Values): Remedy | undefined;
}

const isRetry = (word: string) => word === "retry" || word === "redo";

/** `delay: action * count`, where only the action is required. */
function parseStep(text: string) {
  const [action, delay, ...extra] = splitOutside(text, ":").reverse();
  const [word, count, ...more] = splitOutside(action, "*").map((part) => part.trim());
  if (word === "" || extra.length + more.length > 0 || (count !== undefined && !isRetry(word))) {
    refuse(`${quote(text.trim())} is not a step of on_error. Write steps such as "1s: retry * 3, pass".`);
  }
  return {
    word,
    delay: checkedTemplate(delay?.trim() ?? 0, duration),
    retries: checkedTemplate(count ?? 1, wholeNumber("The count of retries", 0)),
  };
}

function parseSteps(text: string): ErrorRule["remedy"] {
  if (text === "") return () => ({ action: "park" });
  const steps = splitOutside(text, ",").map(parseStep);
  if (isRetry(text)) steps[0].retries = () => Infinity;
  const last = isRetry(steps[steps.length - 1].word) ? undefined : steps.pop();
  const early = steps.find(({ word }) => !isRetry(word));
  if (early) refuse(`Nothing can follow ${quote(early.word)} in on_error.`);
  const name = textTemplate(last?.word ?? "");
  return (failures, values) => {
    const schedule = steps.map(({ retries, delay }) => ({ retries: retries(values), delay: delay(values) }));
    const delay = retryDelay(schedule, failures);
    if (delay !== undefined) return { action: "retry", delay };
    if (!last) return undefined;
    const passes = last.word === "pass" || last.word === "undo";
    return { action: passes ? "pass" : { ref: name(values) }, delay: last.delay(values) };
  };
}

function parsePattern(pattern: Json): ErrorRule["matches"] {
  if (pattern === null) return () => true;
  if (typeof pattern !== "string") refuse(`A pattern in on_error is text or "/a regex/", not ${quote(pattern)}.`);
  const [, source, flags] = /^\/(.*)\/([imsu]*)$/s.exec(pattern) ?? [];
  const regex = source === undefined ? undefined : patternTemplate(source, flags);
  const text: Template<string> = textTemplate(pattern);
  return ({ message, name, code = "" }, values) =>
    [message, name, code].some((part) => regex?.(values).test(part) ?? part.includes(text(values)));
}

/** `addTree` compiles a handler that is written in place, and gives its place. */
export function parseOnError(value: Json, addTree: (tree: Tree, index: number) => string): ErrorRule[] {
  const pairs = typeof value === "string" || isTree(value) ? [[null, value as Json]] : value;
  if (!isList(pairs)) refuse(`on_error must be text, a tree or a list of pairs, not ${quote(value)}.`);
  return pairs.map((pair, index) => {
    const [pattern, handler] = isList(pair) && pair.length === 2 ? pair : [];
    if (typeof handler === "string")
      return { matches: parsePattern(pattern ?? null), remedy: parseSteps(handler.trim()) };
    if (!isTree(handler)) refuse(`${quote(pair)} in on_error is not a pair of a pattern and a handler.`);
    const remedy = { action: { place: addTree(handler, index) } };
    return { matches: parsePattern(pattern ?? null), remedy: () => remedy };
  });
}
