import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs/promises";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { Command } from "commander";
import { PixmillError } from "../errors/pixmill-error.ts";
import { integer } from "../errors/rules.ts";
import type { Tree } from "../flow/index.ts";
import type { WorkerFlags } from "./flow-worker.ts";
import { importParticipants } from "./participants.ts";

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

async function serve(folder: string, { port, participants, definition = [] }: ServeOptions): Promise<void> {
  // Loaded here, so that the other commands start without them.
  const [{ createEngine }, { directoryStorage }, { createHandler }, { tokenGuard }, server] = await Promise.all([
    import("../flow/index.ts"),
    import("../flow/storage/directory/index.ts"),
    import("../flow/http/index.ts"),
    import("../flow/http/token.ts"),
    import("@hono/node-server"),
  ]);
  const named = await Promise.all(definition.map(async (file) => [path.parse(file).name, await readDefinition(file)]));
  const { options, registerOn } = await importParticipants(participants);
  const address = { hostname: "127.0.0.1", port: integer(0, 65_535)(Number(port), "--port") };
  const engine = createEngine({ ...options, storage: directoryStorage(folder) });
  try {
    await registerOn(engine);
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

const PARTICIPANTS = "a module whose default export is given the engine, and registers participants";

export const flow = new Command("flow").description("run workflows that last");

flow
  .command("serve")
  .description("start an engine on a folder, with its dashboard on this machine")
  .argument("[folder]", "where runs and their pictures are kept", "pixmill-flow")
  .option("-p, --port <number>", "the port; 0 takes any that is free", "4780")
  .option("--participants <module>", PARTICIPANTS)
  .option("--definition <files...>", "JSON or XML definitions that can be launched by their file names")
  .action(serve);

flow
  .command("worker")
  .description("work on the runs in a Redis, beside any number of other workers")
  .argument("[url]", "such as redis://host:6379 (default: REDIS_URL)")
  .requiredOption("--participants <module>", PARTICIPANTS)
  .option("--blobs <place>", "where the pictures are kept: s3://bucket/folder, or a folder that all machines share")
  .option("--workers <count>", "how many images at once (default: one a core)")
  .option("--prefix <name>", "what every key in Redis starts with", "pixmill")
  .option("--keep <duration>", "remove runs and their blobs this long after they finish, such as 30d (default: never)")
  .option("--drain <duration>", "how long calls may go on after SIGTERM, before they are handed back", "25s")
  .option("--stalled-after <duration>", "how long a worker may be silent before others take its calls", "30s")
  .action(async (url: string | undefined, flags: WorkerFlags) => (await import("./flow-worker.ts")).work(url, flags));

flow
  .command("check")
  .description("check a JSON or XML definition, and print its tree")
  .argument("<file>")
  .action(async (file: string) => console.log(JSON.stringify(await readDefinition(file))));
