// A task's `ask` attribute: the answers that it wants, and their types.
import { isList, isObject, type Json, type JsonObject } from "../json.ts";
import { quote, refuse } from "../refusal.ts";

export interface Question {
  name: string;
  type: "boolean" | "number" | "string" | "choice";
  optional: boolean;
  choices: readonly Json[];
}

/** `{ approved: "boolean", note: "string?", size: ["small", "large"] }` */
export function parseQuestions(ask: Json | undefined): Question[] | undefined {
  if (ask === undefined) return undefined;
  if (!isObject(ask)) {
    refuse(`ask must be an object such as { "approved": "boolean" }, not ${quote(ask)}. In XML, write it as json:ask.`);
  }
  return Object.entries(ask).map(([name, kind]) => {
    if (isList(kind) && kind.length > 0) return { name, type: "choice", optional: false, choices: kind };
    const [, type, mark] = /^(boolean|number|string)(\?)?$/.exec(typeof kind === "string" ? kind : "") ?? [];
    if (!type) refuse(`ask.${name} must be "boolean", "number", "string" or a list of choices, not ${quote(kind)}.`);
    return { name, type: type as Question["type"], optional: mark === "?", choices: [] };
  });
}

/** Nothing else is let in, or whoever answers could set any field of the run. */
export function checkAnswers(questions: Question[], answers: JsonObject): void {
  const names = questions.map(({ name }) => name);
  const unasked = Object.keys(answers).find((name) => !names.includes(name));
  if (unasked !== undefined) refuse(`The task does not ask for ${quote(unasked)}. It asks for ${quote(names)}.`);
  for (const { name, type, optional, choices } of questions) {
    const answer = Object.hasOwn(answers, name) ? answers[name] : undefined;
    if (answer === undefined && optional) continue;
    if (
      type === "choice"
        ? choices.map((choice) => JSON.stringify(choice)).includes(JSON.stringify(answer))
        : typeof answer === type
    )
      continue;
    const expected = type === "choice" ? `one of ${quote(choices)}` : `a ${type}`;
    refuse(`The answer ${quote(name)} must be ${expected}, not ${answer === undefined ? "missing" : quote(answer)}.`);
  }
}
