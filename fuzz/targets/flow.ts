// The small languages of workflows. Each text is parsed, and then filled in from awkward data.
import assert from "node:assert";
import { parseCondition } from "../../src/flow/language/condition.ts";
import { parseOnError } from "../../src/flow/language/on-error.ts";
import { readPath } from "../../src/flow/language/path.ts";
import { valueTemplate } from "../../src/flow/language/template.ts";
import type { Dice } from "../dice.ts";
import { mutateText } from "../mutate.ts";

const DATA = {
  a: 3,
  b: "4",
  city: "New York",
  key: "a",
  list: [1, "two", null, [3]],
  deep: { a: { b: true } },
  none: null,
  odd: "${a} (\\ ' \" [ */",
};
const VALUES = { read: ({ path }) => readPath(DATA, path) };
const WORDS = [
  ...Object.keys(DATA).flatMap((key) => [key, `\${${key}}`, `$${key}`]),
  ..."${ } \\${ $ $$ v: f: v:/ . -1 __proto__ constructor length ' \" \\ “ ( ) [ ] , / /i * : \uE000".split(" "),
  ..."== != < >= =~ !~ && || ! and or not is in set empty null true 1e999 0.5 retry pass 1s 2h".split(" "),
];

const CONDITIONS = [
  "${a} == 3 and (${b} < 5 or not ${none})",
  "${city} == New York && $list is not empty",
  '${city} =~ /^new [a-z]+${key}?$/i || \'${odd}\' !~ "x\\"y"',
  "${key} in [a, 'b', 3, ${b}] and ${key} not in $deep",
  "$deep.a.b is set or ${list.-1.0} >= ${'b}",
];
const TEMPLATES = [
  "${a} and ${deep.${key}.b}",
  "$list.3",
  "\\${a} ${'odd} ${v:/city}",
  "$f:deep.${key}",
  "${list.${list.0}}$$",
];
const REMEDIES = ["1s: retry * 3, 2m: retry, pass", "${a}s: retry * ${b}, ${key}", "retry", "/time.?out ${odd}/i"];

const target = (seeds: string[], use: (text: string) => void) => async () => (dice: Dice) => {
  const input = mutateText(dice, dice.pick(seeds), WORDS);
  return { input, run: () => use(input) ?? "result" };
};

export const conditions = target(CONDITIONS, (text) => assert.equal(typeof parseCondition(text)(VALUES), "boolean"));
export const templates = target(TEMPLATES, (text) => assert.notEqual(typeof valueTemplate(text)(VALUES), "undefined"));
export const remedies = target(REMEDIES, (text) => {
  const [rule] = parseOnError([text.startsWith("/") ? [text, "pass"] : [null, text]], String);
  rule.matches({ name: "Error", message: "timeout" }, VALUES);
  for (const failures of [1, 4]) assert(!Number.isNaN(rule.remedy(failures, VALUES)?.delay), "The delay is no number.");
});
