import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { unzipSync } from "fflate";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { writeHeic } from "../plugins/heif-files.ts";
import { chromiumPath } from "../support/browser.ts";
import { fromRgba, photo } from "../support/pictures.ts";
import { button, choose, downloaded, settled, useDemo } from "./site.ts";

const jpeg = await fromRgba(photo(2400, 1600)).jpeg({ quality: 92 }).toBuffer();
const small = await fromRgba(photo(120, 90)).jpeg().toBuffer();
const heic = Buffer.from(writeHeic(photo(128, 96)));
const png = await fromRgba(photo(90, 120, { alpha: true }))
  .png()
  .toBuffer();

const names = (page) => page.locator(".row .name").allTextContents();
const poll = (read) => expect.poll(read, { timeout: 30_000 });
const radio = (page, name) => page.getByRole("radio", { name, exact: true });
const unzipped = async (page, name = "Download all as a zip") => unzipSync((await downloaded(page, name)).bytes);

async function shownCode(page) {
  await radio(page, "Code").check();
  return page.locator("pre").textContent();
}

/** The file that the code makes of `input`, in Node. */
function runCode(code, input) {
  const program = `import fs from "node:fs";
    const files = [fs.readFileSync(0)];
    console.log = async (file) => process.stdout.write(await file.bytes());
    ${code}`;
  return execFileSync("node", ["--input-type=module", "-e", program], { input });
}

describe.skipIf(!chromiumPath)("the built demo", () => {
  const { open, scratch } = useDemo();

  function writeFolder(name, files) {
    for (const [file, bytes] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(path.join(scratch, name, file)), { recursive: true });
      fs.writeFileSync(path.join(scratch, name, file), bytes);
    }
    return path.join(scratch, name);
  }

  test("shows each image's saving, tags and palette, or its error, with names as text", async () => {
    const { page } = await open();
    const markup = "<img src=x> & <b>bold.jpg";
    await choose(page, { [markup]: jpeg, "cut.jpg": jpeg.subarray(0, 9000), "notes.jpg": Buffer.from("<h1>hi</h1>") });
    await settled(page, "1 done, 2 failed");

    const { bytes } = await downloaded(page, "Download");
    const [good, cut] = await page.getByRole("option").all();
    expect(await sharp(bytes).metadata()).toMatchObject({ format: "webp", width: 1920, height: 1280 });
    expect(await names(page)).toEqual([markup, "cut.jpg", "notes.jpg"]);
    expect(await good.locator(".saving").textContent()).toBe(
      `−${Math.round(100 - (100 * bytes.length) / jpeg.length)}%`,
    );
    expect(await good.textContent()).toContain("landscape");
    expect(await good.locator(".palette i").count()).toBeGreaterThan(2);
    expect(await page.getByRole("list", { name: "Tags" }).textContent()).toContain("landscape");

    await cut.click();
    await poll(() => page.locator(".failure p").textContent()).toBe("This JPEG is cut short.");
    expect(await cut.textContent()).toMatch(/cut short/);
    expect(await button(page, "Download").isDisabled()).toBe(true);
  });

  test("follows the settings, and the code that it shows makes the very same file", async () => {
    const { page } = await open();
    await choose(page, { "photo.jpg": jpeg });
    await radio(page, "JPEG").check();
    await page.getByLabel("Quality").fill("90");
    await page.getByLabel("Width").fill("600");
    await page.getByLabel("Height").fill("600");
    await radio(page, "Crop to fill").check();
    await page.getByLabel("Sepia").fill("0.5");
    await page.getByLabel("Sharpen").fill("1.5");
    await page.getByLabel("Limit for each file").fill("40");
    await page.getByLabel("Width").fill("6oo");
    expect(await page.locator(".field [role=alert]").textContent()).toBe("Use a whole number from 1 to 65535.");
    await settled(page, "1 done");

    const { name, bytes } = await downloaded(page, "Download");
    expect(name).toBe("photo.jpg");
    expect(bytes.length).toBeLessThanOrEqual(40_000);
    expect(await sharp(bytes).metadata()).toMatchObject({ format: "jpeg", width: 600, height: 600 });
    expect(bytes.equals((await unzipped(page))["photo.jpg"])).toBe(true);

    const code = await shownCode(page);
    expect(code).toContain(".sepia(0.5)");
    expect(runCode(code, jpeg).equals(bytes)).toBe(true);
  });

  test("takes a picked folder, and zips it with no two names alike", async () => {
    const { page } = await open();
    const folder = writeFolder("trip", {
      "a.jpg": small,
      "a.png": png,
      "day 10/a.jpg": small,
      "day 2/é.jpg": small,
      "notes.txt": "",
      ".DS_Store": "",
    });
    await page.locator("input[webkitdirectory]").setInputFiles(folder);
    await settled(page, "4 done");
    expect(await page.locator(".notice").textContent()).toBe("Left out 1 file that is not an image.");
    const files = await unzipped(page);
    expect(Object.keys(files)).toEqual(["trip/a.webp", "trip/a (2).webp", "trip/day 2/é.webp", "trip/day 10/a.webp"]);
    expect(await sharp(files["trip/a (2).webp"]).metadata()).toMatchObject({ width: 90, hasAlpha: true });
  });

  test("takes a dropped folder of any length, and a pasted image", async () => {
    const { page } = await open({ permissions: ["clipboard-read", "clipboard-write"] });
    const many = Object.fromEntries(Array.from({ length: 130 }, (_, i) => [`inner/${i}.jpg`, small]));
    const session = await page.context().newCDPSession(page);
    const data = { items: [], files: [writeFolder("dropped", many)], dragOperationsMask: 1 };
    const drag = (type) => session.send("Input.dispatchDragEvent", { type, x: 300, y: 300, data });
    await drag("dragEnter");
    await page.getByText("Drop to add").waitFor();
    await drag("drop");
    await settled(page, "130 done");
    expect(await page.getByRole("option").count()).toBeLessThan(20);

    await page.evaluate(
      (bytes) => {
        const image = new Blob([Uint8Array.from(bytes)], { type: "image/png" });
        return navigator.clipboard.write([new ClipboardItem({ "image/png": image })]);
      },
      [...png],
    );
    await page.keyboard.press("ControlOrMeta+V");
    await settled(page, "131 done");
    expect(await page.getByRole("option", { selected: true }).textContent()).toContain("image.png");
  });

  test("pauses, cancels, and runs the rest", async () => {
    const { page } = await open();
    const total = 60;
    const many = Object.fromEntries(Array.from({ length: total }, (_, i) => [`${i}.jpg`, jpeg]));
    await page.locator("input[webkitdirectory]").setInputFiles(writeFolder("long", many));
    const status = () => page.getByRole("status").textContent();
    await poll(status).toMatch(/^[1-9]\d* of/);
    await button(page, "Pause").click();
    const partial = Object.keys(await unzipped(page, /^Download \d+ as a zip/)).length;
    expect(await status()).toBe(`Paused at ${partial} of ${total}`);

    await button(page, "Resume").click();
    await poll(status).not.toMatch(new RegExp(`\\b${partial} of`));
    await button(page, "Cancel").click();
    expect(await status()).toMatch(/^\d+ done, \d+ cancelled$/);
    await button(page, "Run the rest").click();
    await poll(status).toMatch(/^\d+ of/);

    // New settings in the middle of a batch must leave no file of the old ones.
    await page.getByLabel("Width").fill("48");
    await settled(page, `${total} done`);
    const files = Object.values(await unzipped(page));
    const widths = await Promise.all(files.map(async (file) => (await sharp(file).metadata()).width));
    expect(widths).toEqual(Array(total).fill(48));
    expect(await page.locator(".tally").textContent()).toMatch(/^60 images in /);
  });

  test("times the canvas on the same job, and gives the bytes of both", async () => {
    const { page } = await open();
    await choose(page, { "mine.jpg": jpeg });
    await page.getByLabel("Width").fill("600");
    await settled(page, "1 done");
    await radio(page, "Against canvas").check();
    await button(page, "Time both").click();
    expect(await page.locator("caption").textContent()).toContain("mine.jpg → 600 × 400 WebP, quality 80");
    const rows = await page.locator("tbody tr").allInnerTexts();
    const scores = (runner) => expect.stringMatching(new RegExp(`^${runner}(\\s+[\\d.]+ m?s){2}\\s+[\\d.]+ kB$`));
    expect(rows).toEqual([scores("pixmill"), scores("canvas")]);
    const [ours, theirs] = rows.map((row) => Number(row.match(/([\d.]+) kB/)[1]));
    expect(Math.abs(Math.log2(ours / theirs))).toBeLessThan(1);
    expect(await page.locator(".badge.right").textContent()).toBe(`WebP ${ours} kB`);
  });

  test("works by keyboard alone", async () => {
    const { page } = await open();
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    async function tabTo(target) {
      for (let tabs = 0; !(await target.evaluate((element) => element === document.activeElement)); tabs++) {
        expect(tabs).toBeLessThan(40);
        await press("Tab");
      }
    }
    await tabTo(button(page, "Choose images"));
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press("Enter")]);
    await chooser.setFiles(["a", "b", "c"].map((name) => ({ name, buffer: small, mimeType: "image/jpeg" })));
    await settled(page, "3 done");

    await press("End", "ArrowUp", "Delete");
    await settled(page, "2 done");
    expect(await names(page)).toEqual(["a", "c"]);
    await tabTo(page.getByRole("application"));
    await press("+", "+");
    await poll(() => page.locator(".zoom span").textContent()).toBe("225%");
    await press("Tab", "Home");
    await poll(() => page.locator(".comparison").getAttribute("style")).toBe("--split: 0%;");
    await tabTo(radio(page, "WebP"));
    await press("ArrowLeft");
    await page.locator(".badge.right", { hasText: "JPEG" }).waitFor();
    await tabTo(button(page, "Download"));
    const [download] = await Promise.all([page.waitForEvent("download"), press("Enter")]);
    expect(download.suggestedFilename()).toBe("c.jpg");
  });

  test("divides, zooms and pans by mouse", async () => {
    const { page } = await open();
    await choose(page, { "photo.jpg": jpeg });
    await settled(page, "1 done");
    const frame = await page.locator(".comparison").boundingBox();
    const y = frame.y + frame.height / 2;
    const xAt = (share) => frame.x + frame.width * share;
    async function drag(from, to) {
      await page.mouse.move(from, y);
      await page.mouse.down();
      await page.mouse.move(to, y, { steps: 3 });
      await page.mouse.up();
    }
    await drag(xAt(0.5), xAt(0.2));
    expect(Number(await page.getByLabel("Divide before and after").inputValue())).toBeCloseTo(20, 0);

    await page.mouse.dblclick(xAt(0.5), y);
    await poll(async () => (await page.getByAltText("After").boundingBox()).width).toBeCloseTo(1920);
    const { x } = await page.getByAltText("After").boundingBox();
    await drag(xAt(0.5), xAt(0.5) + 90);
    await poll(async () => Math.round((await page.getByAltText("After").boundingBox()).x - x)).toBe(90);
    expect(await page.getByAltText("Before").boundingBox()).toEqual(await page.getByAltText("After").boundingBox());
  });

  test("fetches a codec's library only when a file needs it, and then has it offline", async () => {
    const { page, server, requests } = await open();
    const libraries = () => [...new Set(requests.join().match(/(?<=assets\/)(libheif|(avif|jxl)_(enc|dec))/g))];
    await poll(() => page.evaluate(() => navigator.serviceWorker.controller?.state)).toBe("activated");
    await choose(page, { "photo.jpg": small });
    await settled(page, "1 done");
    expect(libraries()).toEqual([]);

    await button(page, "Clear").click();
    await choose(page, { "IMG_1.HEIC": heic });
    await settled(page, "1 done");
    expect(libraries()).toEqual(["libheif"]);
    expect(await page.locator(".details .title p").textContent()).toMatch(/^128 × 96 HEIC → 128 × 96 WebP/);
    expect(await page.getByAltText("Before").evaluate((image) => image.naturalWidth)).toBe(128);

    await radio(page, "AVIF").check();
    await page.locator(".badge.right", { hasText: "AVIF" }).waitFor();
    const { name, bytes } = await downloaded(page, "Download");
    expect(name).toBe("IMG_1.avif");
    expect(await sharp(bytes).metadata()).toMatchObject({ compression: "av1", width: 128, height: 96 });
    await settled(page, "1 done");
    expect(runCode(await shownCode(page), heic).equals(bytes)).toBe(true);

    server.close();
    await page.reload();
    await choose(page, { "IMG_1.HEIC": heic });
    await settled(page, "1 done");
  });

  test("opens and works with its server gone", async () => {
    const { page, server } = await open();
    await poll(() => page.evaluate(() => navigator.serviceWorker.controller?.state)).toBe("activated");
    server.close();
    await page.reload();
    await choose(page, { "photo.jpg": small });
    await settled(page, "1 done");
    expect(Object.keys(await unzipped(page))).toEqual(["photo.webp"]);
  });
});
