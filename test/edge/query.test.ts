import { expect, test } from "vitest";
import { PARAMETERS, parseQuery } from "../../src/edge/query.ts";

const rules = { maxSide: 1000, parameters: PARAMETERS, formats: ["jpeg", "png", "webp"] };
const parse = (query, more = {}) => parseQuery(new URLSearchParams(query), { ...rules, ...more });
const bounds = { resize: { width: 1000, height: 1000 } };

test.each([
  ["", [bounds]],
  ["w=400", [{ resize: { width: 400, height: 1000 } }]],
  ["w=400&fit=cover", [{ resize: { width: 400, height: 1000 } }]],
  ["height=30&dpr=1.5&enlarge", [{ resize: { width: 1000, height: 45, enlarge: true } }]],
  ["enlarge=true&blur=0&sharpen=false", [bounds]],
  ["w=4&h=3&fit=Cover&position=right+top", [{ resize: { width: 4, height: 3, fit: "cover", position: "top-right" } }]],
  ["w=4&h=3&position=0.25,1", [{ resize: { width: 4, height: 3, position: { x: 0.25, y: 1 } } }]],
  ["w=4&h=3&fit=outside", [{ resize: { width: 4, height: 3, fit: "outside" } }, bounds]],
  ["v=2&utm_source=mail&fbclid=x", [bounds]],
  [
    "sharpen=.5&grayscale&rotate=90&crop=1,2,3,4",
    [
      { crop: { left: 1, top: 2, width: 3, height: 4 } },
      { rotate: 90 },
      bounds,
      { grayscale: 1 },
      { sharpen: expect.objectContaining({ amount: 0.5 }) },
    ],
  ],
])("%s gives its stages", (query, stages) => {
  expect(parse(query).stages).toEqual(stages);
});

test("the encoder's options are apart from the stages", () => {
  expect(parse("f=JPG&q=75&animated=0").compress).toEqual({ format: "jpeg", quality: 75, animated: false });
  expect(parse("bg=ff0000")).toEqual(parse("background=%23ff0000"));
});

test.each([
  ["widht=400", 'no parameter "widht"'],
  ["w=400&amp;h=300", 'no parameter "amp;h"'],
  ["__proto__=1", "no parameter"],
  ["w=1&width=2", "width is given twice"],
  ["w=", "w must be a number"],
  ["w=400px", 'w must be a number, not "400px"'],
  ["w=1e2", "must be a number"],
  ["w=0", "width must be a whole number from 1 to 1000"],
  ["w=1.5", "whole number"],
  ["h=1001", "from 1 to 1000"],
  ["w=600&dpr=2", "width times dpr"],
  ["fit=squash", "fit must be one of"],
  ["q=101", "quality"],
  ["blur=251", "from 0 to 250"],
  ["crop=1,2,3", "left,top,width,height"],
  ["format=rgba", "format must be one of"],
  ["lossless=yes", "true or false"],
  ["w=9&h=9&fit=outside&enlarge", "no bound"],
])("%s is refused", (query, message) => {
  expect(() => parse(query)).toThrow(
    expect.objectContaining({ code: "invalid-option", message: expect.stringContaining(message) }),
  );
});

test("a parameter that is not allowed is refused under both its names", () => {
  expect(parse("w=5", { parameters: ["width"] }).stages).toHaveLength(1);
  for (const query of ["q=5", "quality=5"]) expect(() => parse(query, { parameters: ["width"] })).toThrow("Use width.");
});
