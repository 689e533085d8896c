import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs/promises";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { Command } from "commander";
import { PixmillError } from "../errors/pixmill-error.ts";
import { integer } from "../errors/rules.ts";
import type { Engine, Participant, Tree } from "../flow/index.ts";

interface ServeOptions {
  port: string;
  participants?: string;
  definition?: string[];
}

async function readDefinition(file: string): Promise<Tree> {
  const { parseDefinition } = await import("../flow/index.ts");
  return parseDefinition(await fs.readFile(file)).catch((cause) => {
    throw new PixmillError(cause.code, `${file}: ${cause.message}`, { cause });
  });
}

async function importParticipants(file: string): Promise<(engine: Engine) => unknown> {
  const { default: register } = await import(pathToFileURL(file).href);
  if (typeof register === "function") return register;
  throw new PixmillError("invalid-option", `${file} must export a default function that takes the engine.`);
}

async function serve(folder: string, { port, participants, definition = [] }: ServeOptions): Promise<void> {
  // Loaded here, so that the other commands start without them.
  const [{ createEngine, tasks }, { directoryStorage }, { createHandler }, { tokenGuard }, server] = await Promise.all([
    import("../flow/index.ts"),
    import("../flow/storage/directory/index.ts"),
    import("../flow/http/index.ts"),
    import("../flow/http/token.ts"),
    import("@hono/node-server"),
  ]);
  const named = await Promise.all(definition.map(async (file) => [path.parse(file).name, await readDefinition(file)]));
  const register = participants === undefined ? undefined : await importParticipants(participants);
  const address = { hostname: "127.0.0.1", port: integer(0, 65_535)(Number(port), "--port") };
  const engine = createEngine({ storage: directoryStorage(folder) }).register(/^user_/, tasks as Participant);
  try {
    await register?.(engine);
    const token = randomBytes(24).toString("base64url");
    const fetch = createHandler(engine, { authorize: tokenGuard(token), definitions: Object.fromEntries(named) });
    const listener = server.serve({ fetch, ...address, overrideGlobalObjects: false });
    await once(listener, "listening");
    console.log(`Runs are kept in ${path.resolve(folder)}`);
    console.log(`Open http://${address.hostname}:${(listener.address() as AddressInfo).port}/?token=${token}`);
    await Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
    listener.close();
  } finally {
    await engine.close();
  }
  // A participant that ignores its signal must not keep the process alive.
  process.exit();
}

export const flow = new Command("flow").description("run workflows that last");

flow
  .command("serve")
  .description("start an engine on a folder, with its dashboard on this machine")
  .argument("[folder]", "where runs and their pictures are kept", "pixmill-flow")
  .option("-p, --port <number>", "the port; 0 takes any that is free", "4780")
  .option("--participants <module>", "a module whose default export is given the engine, and registers participants")
  .option("--definition <files...>", "JSON or XML definitions that can be launched by their file names")
  .action(serve);

flow
  .command("check")
  .description("check a JSON or XML definition, and print its tree")
  .argument("<file>")
  .action(async (file: string) => console.log(JSON.stringify(await readDefinition(file))));
