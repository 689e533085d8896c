import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { findProgram } from "../support/programs.ts";
import { cli, folderWith, picture } from "./support.ts";

const script = findProgram("script", "apt-get install bsdutils");

/** Starts the command on a pseudo-terminal. */
function onTerminal({ cwd }, args) {
  const command = `"$NODE" "$CLI" ${args}`;
  const words = process.platform === "linux" ? ["-qc", command, "/dev/null"] : ["-q", "/dev/null", "sh", "-c", command];
  const env = { ...process.env, NODE: process.execPath, CLI: cli, TERM: "xterm", SHELL: "/bin/sh" };
  const child = spawn(script, words, { cwd, env, stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => child.kill());
  let screen = "";
  child.stdout.setEncoding("utf8").on("data", (text) => {
    screen += text;
  });
  return { soFar: () => screen, atEnd: once(child, "close").then(() => screen) };
}

describe.skipIf(!script)("on a terminal", () => {
  test("a bar shows progress, and gives way to the summary", async () => {
    const here = await folderWith({ "in/a.jpg": 11, "in/b.jpg": 12 });
    execFileSync("mkfifo", [here.at("late")]);
    const { soFar, atEnd } = onTerminal(here, "in late");
    await expect.poll(soFar, { timeout: 60_000 }).toMatch(/█{16}░{8} 2\/3/);
    await fs.writeFile(here.at("late"), await picture(13));
    expect((await atEnd).split("\r\x1b[K").at(-1)).toMatch(/^3 images written to out/);
  });

  test("no image is printed, and no arguments give the help", async () => {
    const here = await folderWith({ "a.jpg": 11 });
    expect(await onTerminal(here, "a.jpg -o -").atEnd).toMatch(/pixmill: An image cannot be shown on a terminal/);
    expect(await onTerminal(here, "").atEnd).toMatch(/Usage: pixmill/);
  });
});
