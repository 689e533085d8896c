import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { onTestFinished } from "vitest";
import { createEngine, tasks } from "../../src/flow/index.ts";

export const node = (name, attributes = {}, ...children) => [name, attributes, children];
export const say = (msg, attributes?) => node("say", { msg, ...attributes });
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function scratchFolder() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "pixmill-flow-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** An engine with `say` (logs), `boom` (throws, at most `times` times), `hang` (until aborted) and `user_*` (tasks). */
export function testEngine(options?) {
  const log = [];
  const engine = createEngine(options);
  let booms = 0;
  engine.register("say", ({ params }) => void log.push(params.msg));
  engine.register("boom", ({ params }) => {
    log.push("boom");
    if (++booms <= (params.times ?? Infinity)) throw Object.assign(new Error("disk full"), { code: "ENOSPC" });
  });
  engine.register(
    "hang",
    ({ signal }) => new Promise(() => signal.addEventListener("abort", () => log.push(signal.reason))),
  );
  engine.register(/^user_/, tasks);
  onTestFinished(() => engine.close());
  return { engine, log };
}

export async function play(children, fields = {}, options?) {
  const { engine, log } = testEngine(options);
  return { engine, log, ...(await engine.settled(await engine.launch(node("define", {}, ...children), fields))) };
}
