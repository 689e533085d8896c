import { describe, expect, test } from "vitest";
import { createEngine, define, parseDefinition, tasks } from "../../src/flow/index.ts";
import { parseCondition } from "../../src/flow/language/condition.ts";
import { readPath } from "../../src/flow/language/path.ts";
import { duration, instant } from "../../src/flow/language/quantities.ts";
import { valueTemplate } from "../../src/flow/language/template.ts";
import { fromXml } from "../../src/flow/xml.ts";
import { node, play } from "./support.ts";

const data = {
  fields: {
    n: 12,
    digits: "12",
    nine: "9",
    city: "New York",
    sly: "x or true",
    quote: 'say "hi"',
    echo: "${n}",
    dollar: "$n",
    dots: "a.c",
    which: "w",
    size: { w: 4, "a.c": "dotted" },
    list: ["a", 2],
    none: [],
    blank: "",
    off: false,
    zero: 0,
  },
  variables: { who: "ana" },
};
const values = { read: ({ space, path }) => readPath(data[space], path) };

test.each([
  ["${size.${which}}px", "4px"],
  ["${size.${dots}}", "dotted"],
  ["$size.${which}", 4],
  ["${v:who} ${field:n} ${list.-1}", "ana 12 2"],
  ["${ n }", "12"],
  ["${list}", '["a",2]'],
  ["$v:who", "ana"],
  ['${"quote}', '"say \\"hi\\""'],
  ["${echo}", "${n}"],
  ["${dollar}", "$n"],
  ["$${n}", "$12"],
  ["$5 each", "$5 each"],
  ["\\${n} }", "${n} }"],
  ["${constructor}${list.length}${city.0}${size.__proto__}", ""],
  [{ "k${n}": ["$off", "${off}"] }, { k12: [false, "false"] }],
])("the template %j gives %j", (template, expected) => {
  expect(valueTemplate(template)(values)).toEqual(expected);
});

describe("conditions", () => {
  test.each([
    "${digits} == 12 and ${digits} == '12' and ${n} == 12.0",
    "${digits} > ${nine}",
    "'${digits}' < '${nine}'",
    "${city} == New York",
    '${"city} == "New York"',
    "${n} == 1 or ${n} == 12 and ${zero}",
    "!(${off} || ${missing})",
    "${which} in [h, w] and ${n} not in [1, '12'] and ${digits} in [12]",
    "2 in ${list} and a is in $list and w in ${size}",
    "${city} =~ /^new y(o|a)rk$/i and ${city} !~ /[/]/",
    "${n} is set and ${off} is set and ${blank} is not set and ${missing} is null",
    "${none} is empty and ${missing} is empty and ${size} is not empty",
    "${missing} != 0 and ${missing} == null",
    "${list} == [a, 2]",
    "${sly} == 'x or true'",
    "it's == it's",
  ])("%s holds", (text) => expect(parseCondition(text)(values)).toBe(true));

  test.each([
    "",
    "${sly} == y",
    "${missing} < 1 or ${missing} >= 1",
    "${missing} =~ /.*/",
    "abc =~ /${dots}/",
    '${"n} == 12',
    "$off",
    "not ${n} == 12",
  ])("%s does not", (text) => expect(parseCondition(text)(values)).toBe(false));

  test("text and a number have no order", () => {
    expect(() => parseCondition("${city} > 3")(values)).toThrow("have no order");
  });
});

test.each(["2030-01-31T09:00Z", "2030-01-31 09:00:00z", "2030-01-31T14:30:00.000+0530", "2030-01-31 04:00:00 -05"])(
  "%s is a time",
  (text) => expect(instant(text)).toBe(Date.UTC(2030, 0, 31, 9)),
);

test("durations", () => {
  expect([0.5, "250ms", "1.5s", "1h 30m", "2d"].map(duration)).toEqual([500, 250, 1500, 5_400_000, 172_800_000]);
});

test.each([
  [["sequence", {}], /node 0\.1\. A node is \[name, attributes, children\]/],
  [node("concurrence", { cuont: 1 }), /node 0\.1 \(concurrence\).*"cuont".*count/],
  [node("concurrence", { merge_type: "mix" }), /merge_type must be one of/],
  [node("sequnce", {}, node("a")), /sequnce cannot have children/],
  [node("a", { if: "${x} = 1" }), /needs an operator such as ==.*character 6/],
  [node("a", { if: "${x} == “a”" }), /needs a value/],
  [node("a", { if: "(${x}" }), /needs a \)/],
  [node("a", { if: "${x} =~ /(/" }), /Invalid regular expression/],
  [node("a", { msg: "${x" }), /no } to close/],
  [node("a", { timeout: "30" }), /not a duration/],
  [node("a", { on_error: "pass, retry" }), /Nothing can follow "pass"/],
  [node("a", { on_error: node("sequence", {}, node("wait")) }), /node 0\.1\.on_error\.0 \(wait\)/],
  [node("iterator", {}, node("a")), /needs one of on/],
  [node("define", {}), /needs a name/],
  [node("wait", { until: "2030-01-01" }), /not a time/],
  [node("wait", { until: "2030-02-31T09:00Z" }), /not a time/],
  [node("Wait", { for: "1h" }), /Write "wait", not "Wait"/],
  [node("publish "), /space at one end/],
  [node("set", { field: "a" }), /needs a value/],
  [node("sequence", {}, node("define", { name: "x" }), node("define", { name: "x" })), /node 0\.1\.1 .*"x" too/],
  [node("person", { ask: { ok: "bool" } }), /node 0\.1 \(person\).*ask\.ok must be/],
  [node("participant", { ref: "person", ask: '{"ok": "boolean"}' }), /json:ask/],
  [node("a", { run() {} }), /is a function/],
  [Array.from({ length: 5000 }).reduce((tree) => node("sequence", {}, tree), node("a")), /nested more than 100/],
])("a wrong definition is refused, with the place and the cause (%#)", async (child, message) => {
  const engine = createEngine().register("person", tasks);
  await expect(engine.launch(node("define", {}, node("a"), child))).rejects.toThrow(message);
  expect(await engine.list()).toEqual([]);
  await engine.close();
});

describe("other spellings", () => {
  const tree = node(
    "define",
    { name: "é & co" },
    node("concurrent_iterator", { times: 2, on_error: "pass" }, node("make-one")),
    node("if", { test: "${n} < 3" }, node("ask", { ask: { ok: "boolean" } })),
  );
  const xml = `<?xml version="1.0"?>
    <!-- a comment -->
    <define name="é &amp; co" xmlns:json="urn:json">
      <concurrent-iterator json:times="2" on-error="pass"><make-one/></concurrent-iterator>
      <if test="\${n} &lt; 3"><ask json:ask='{"ok": "boolean"}'/></if>
    </define>`;

  test("the builder", () => {
    const built = define(
      { name: "é & co" },
      define.concurrentIterator({ times: 2, on_error: "pass" }, "make-one"),
      define.if("${n} < 3", define.call("ask", { ask: { ok: "boolean" } })),
    );
    expect(built).toEqual(tree);
  });

  test("the builder sets fields of any name", async () => {
    const values = { v: 1, field: "a", timeout: 5, if: false, value: 2 };
    expect((await play([define.set(values), define.set({ v: 2 }, { if: false })])).fields).toEqual(values);
  });

  test("XML and JSON, as Windows saves them too", async () => {
    for (const text of [xml, JSON.stringify(tree, null, 2)]) {
      expect(await parseDefinition(`\uFEFF\n${text}\n`.replaceAll("\n", "\r\n"))).toEqual(tree);
    }
    expect(fromXml("<wait> 1h </wait>")).toEqual(node("wait", { "1h": null }));
  });

  test("wrong XML names its line, and entities are not expanded", () => {
    expect(() => fromXml("<define>\n<a></define>")).toThrow(/line 2/);
    expect(() => fromXml('<!DOCTYPE a [<!ENTITY e "x">]><a b="&e;"/>')).toThrow(/entity/);
    expect(() => fromXml("<a>".repeat(50_000))).toThrow(/nested more than/);
  });
});
