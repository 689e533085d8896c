import fs from "node:fs";
import { expect, test } from "vitest";
import { pipeline } from "../../dist/index.js";
import { folderWith, picture } from "./support.ts";

const stagesOf = async (here, args) => JSON.parse((await here.run(`${args} --print-pipeline`)).stdout).stages;

test("flags give the bytes that the library gives", async () => {
  const input = await picture(400, "jpeg", 300);
  const here = await folderWith();
  const flags =
    "--sharpen -w 120px -H 90 --fit cover --position top --rotate -90 --flip horizontal --crop 300x200+10+20 " +
    "--brightness 110% --contrast 1.1 --saturation 0.9 --vibrance -0.3 --sepia --blur 1 -f WEBP -q 70% --effort 2";
  const expected = await pipeline()
    .crop({ left: 10, top: 20, width: 300, height: 200 })
    .rotate(-90)
    .flip("horizontal")
    .resize({ width: 120, height: 90, fit: "cover", position: "top" })
    .brightness(1.1)
    .contrast(1.1)
    .saturation(0.9)
    .vibrance(-0.3)
    .sepia()
    .blur(1)
    .sharpen()
    .compress({ format: "webp", quality: 70, effort: 2 })
    .run(input);
  expect((await here.run(flags, { input })).bytes).toEqual(Buffer.from(expected.bytes));
});

test("--max-bytes is met", async () => {
  const here = await folderWith({ "a.jpg": await picture(800, "jpeg", 600) });
  expect((await here.run("a.jpg --max-bytes 10kb")).code).toBe(0);
  expect(here.read("out/a.jpg").length).toBeLessThanOrEqual(10_000);
  expect(here.read("out/a.jpg").length).toBeGreaterThan(7000);
});

test("flags amend a saved pipeline's compress, and drop none of it", async () => {
  const here = await folderWith({
    "plain.json": '\ufeff["grayscale",\r\n{ "compress": { "format": "webp", "quality": 90 } }]',
    "fork.json": '[{ "variants": { "a": [{ "compress": { "format": "webp", "quality": 90 } }], "b": [] } }]',
  });
  const compress = { format: "webp", quality: 60 };
  expect(await stagesOf(here, "-p plain.json -q 60 -w 9")).toMatchObject([{ resize: { width: 9 } }, {}, { compress }]);
  await here.put("a.jpg", 50);
  const [{ outputs }] = await here.reports("a.jpg -p fork.json -q 60");
  expect(outputs).toMatchObject([compress, { format: "jpeg", quality: 60 }]);
});

test("each variant is a file, whose name stays in the folder", async () => {
  const sized = (width) => [{ resize: { width } }];
  const variants = { small: sized(10), Small: sized(15), "../up": sized(20), big: [{ variants: { x: sized(30) } }] };
  const here = await folderWith({ "a.jpg": 60, "set.json": JSON.stringify([{ variants }]) });
  expect((await here.run("a.jpg -p set.json")).code).toBe(0);
  const widths = await here.widths("out");
  expect(widths).toMatchObject({ "a-small.jpg": 10, "a-.._up.jpg": 20, "a-big-x.jpg": 30 });
  expect(Object.values(widths).sort()).toEqual([10, 15, 20, 30]);

  fs.rmSync(here.at("out/a-big-x.jpg"));
  await here.run("a.jpg -p set.json");
  expect(await here.widths("out")).toEqual(widths);
  expect((await here.run("a.jpg -p set.json -o -")).stderr).toMatch(/Each variant needs a file/);
});

test("--tag alone writes nothing, unless there is an --out", async () => {
  const here = await folderWith({ "a.jpg": 60 });
  expect((await here.run("a.jpg --tag")).stdout).toMatch(/tags: landscape/);
  expect(here.list(".")).toEqual(["a.jpg"]);
  await here.run("a.jpg --tag -o web");
  expect(await here.widths("web")).toEqual({ "a.jpg": 60 });
});

test.each([
  ["--width wide", /--width.*1024px/],
  ["--width 0", /width must be a whole number/],
  ["--fit sideways -w 5", /fit must be one of/],
  ["--format bmp", /one of jpeg, png/],
  ["--widht 5", /Did you mean --width/],
  ["--limit pixel=5", /--limit has no option "pixel"/],
  ["-p bad.json", /bad\.json: The pipeline is not valid JSON/],
  ["-p none.json", /none\.json: .*no such file/],
  ["-p wide.json", /wide\.json: It is not UTF-8/],
  ["-f png -o b.webp", /does not agree/],
  ["-o b.gif", /cannot write the format of b\.gif/],
  ["-o bad.json", /bad\.json is a file/],
  ["-o - --json", /both the image and a report/],
])("%s is refused before any work", async (flags, message) => {
  const here = await folderWith({
    "a.jpg": 60,
    "bad.json": "[resize]",
    "wide.json": Buffer.from("\ufeff[]", "utf16le"),
  });
  expect(await here.run(`a.jpg ${flags}`)).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
  expect(fs.readdirSync(here.cwd)).toEqual(["a.jpg", "bad.json", "wide.json"]);
});

test("a failure's advice names the flag that lifts it", async () => {
  const here = await folderWith({ "a.jpg": 300 });
  await here.put("cut.jpg", here.read("a.jpg").subarray(0, -200));
  expect((await here.run("cut.jpg")).stderr).toContain("Add --partial to");
  expect((await here.run("cut.jpg --partial")).code).toBe(0);
  expect((await here.run("a.jpg --limit pixels=10k --limit memory=1gb")).stderr).toContain("Raise --limit pixels to");
  expect((await here.run("a.jpg --limit pixels=12k")).code).toBe(0);
});
