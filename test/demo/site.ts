// Builds the demo, serves it under a sub-path, and opens it in Chromium.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Browser } from "playwright";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchChromium, serveFolders } from "../support/browser.ts";

const SUB_PATH = "/some/sub-path/";

export const DESKTOP = { width: 1360, height: 820 };
export const PHONE = { width: 375, height: 760 };

/** Call it in a suite. `scratch` is a folder that lasts as long as the suite. */
export function useDemo() {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "pixmill-demo-"));
  let browser: Browser;

  beforeAll(async () => {
    // In a process of its own, since under the test runner Vite would make a development build.
    const command = ["vite", "build", "demo", "--logLevel", "error", "--outDir", path.join(scratch, "site", SUB_PATH)];
    execFileSync("npx", command, { env: { ...process.env, NODE_ENV: "production" } });
    browser = await launchChromium();
  });

  afterAll(async () => {
    await browser?.close();
    fs.rmSync(scratch, { recursive: true, force: true });
  });

  /** Every test also fails on an error in the page, or on a request for anything but the demo's own files. */
  async function open(options = {}) {
    const server = await serveFolders([path.join(scratch, "site")]);
    const url = new URL(SUB_PATH, server.origin).href;
    const context = await browser.newContext({ viewport: DESKTOP, ...options });
    const requests = [];
    const errors = [];
    context.on("request", (request) => requests.push(`${request.method()} ${request.url()}`));
    context.on("weberror", (error) => errors.push(error.error().message));
    context.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    context.setDefaultTimeout(60_000);
    onTestFinished(async () => {
      await context.close();
      server.close();
      const isOwnFile = (request) => /^(assets\/[\w.-]+|service-worker\.js)?$/.test(request.replace(`GET ${url}`, ""));
      expect(requests).toContain(`GET ${url}`);
      expect(requests.filter((request) => !isOwnFile(request) && !request.startsWith("GET blob:"))).toEqual([]);
      expect([...new Set(errors)]).toEqual([]);
    });
    const page = await context.newPage();
    // Playwright takes a moment to begin catching these, and a key press is quicker.
    page.on("filechooser", () => {});
    await page.goto(url);
    return { page, server, requests };
  }

  return { open, scratch };
}

export const button = (page, name) => page.getByRole("button", { name, exact: true });

/** `files` maps each name to its bytes. */
export async function choose(page, files) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Choose images").click()]);
  await chooser.setFiles(Object.entries(files).map(([name, buffer]) => ({ name, buffer, mimeType: "image/jpeg" })));
}

/** Waits until the batch's status reads so, and the preview is up to date. */
export async function settled(page, status) {
  await page.getByRole("status").getByText(status, { exact: true }).waitFor();
  await page.locator(".viewer[aria-busy=false]").waitFor();
}

export async function downloaded(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return { name: download.suggestedFilename(), bytes: fs.readFileSync(await download.path()) };
}
