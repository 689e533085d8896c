// Leaves screenshots in __screenshots__/ beside this file. With UPDATE_DEMO_PICTURE=1 it also remakes docs/demo.webp.
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { pipeline } from "../../dist/index.js";
import { chromiumPath } from "../support/browser.ts";
import { button, DESKTOP, PHONE, settled, useDemo } from "./site.ts";

const README_PICTURE = path.resolve(import.meta.dirname, "../../docs/demo.webp");
const axe = fs.readFileSync(new URL("../../node_modules/axe-core/axe.min.js", import.meta.url), "utf8");

describe.skipIf(!chromiumPath)("the demo's looks", () => {
  const { open } = useDemo();

  async function showSamples(page) {
    await button(page, "Or try some samples").click();
    await settled(page, "7 done");
    await page.locator(".thumbnail img").nth(3).waitFor();
  }

  test.for([
    ["desktop", "light"],
    ["desktop", "dark"],
    ["phone", "light"],
    ["phone", "dark"],
  ])("on a %s in %s, every view fits the width and passes axe", async ([device, colorScheme]) => {
    const isPhone = device === "phone";
    const viewport = isPhone ? PHONE : DESKTOP;
    const { page } = await open({ viewport, colorScheme, hasTouch: isPhone, reducedMotion: "reduce" });
    await page.evaluate(axe);

    async function check(view) {
      await page.evaluate(() => scrollTo(0, 0));
      const file = path.join(import.meta.dirname, "__screenshots__", `${device}-${colorScheme}-${view}.png`);
      await page.screenshot({ path: file, fullPage: true });
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(viewport.width);
      const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
      expect(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${view}, ${id}: ${html}`))).toEqual([]);
    }

    await page.locator(".print img").nth(2).waitFor();
    await check("welcome");
    await showSamples(page);
    await check("samples");
    await page.getByLabel("Width").fill("400");
    await settled(page, "7 done");
    await page.getByRole("radio", { name: "Against canvas" }).check();
    await button(page, "Time both").click();
    await page.locator("caption").waitFor();
    await check("race");
    await page
      .locator("input[multiple]")
      .setInputFiles({ name: "notes.txt", mimeType: "", buffer: Buffer.from("hello") });
    await settled(page, "7 done, 1 failed");
    await page.getByRole("radio", { name: "Code" }).check();
    await check("error");
  });

  test("the README's picture is small", async () => {
    if (process.env.UPDATE_DEMO_PICTURE) {
      const { page } = await open({ deviceScaleFactor: 1.5, reducedMotion: "reduce" });
      await showSamples(page);
      await page.getByLabel("Vibrance").fill("0.4");
      await settled(page, "7 done");
      await page.getByLabel("Vibrance").blur();
      const picture = pipeline().compress({ format: "webp", effort: 10, quality: 90, maxBytes: 98_000 });
      fs.writeFileSync(README_PICTURE, (await picture.run(await page.screenshot())).bytes);
    }
    expect(fs.statSync(README_PICTURE).size).toBeLessThan(100_000);
  });
});
