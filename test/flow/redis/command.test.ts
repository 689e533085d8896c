// `pixmill flow worker`, in processes of its own. PIXMILL_TRIAL=2000 runs the trial of kills at its full size.
import fs from "node:fs";
import path from "node:path";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { directoryBlobs } from "../../../src/flow/storage/directory/index.ts";
import { mapConcurrent } from "../../../src/scheduler/map-concurrent.ts";
import { collect } from "../../support/async.ts";
import { fromRgba, photo } from "../../support/pictures.ts";
import { node, scratchFolder, sleep } from "../support.ts";
import { eventually, fleet, hasRedis, ownRedis, startWorker, suiteRedis } from "./support.ts";

const TRIAL = Number(process.env.PIXMILL_TRIAL ?? 200);
const participants = ["--participants", path.join(import.meta.dirname, "participants.js")];
const each = (items, work) => collect(mapConcurrent(items, work, { concurrency: 16 }));

function setUp(redis) {
  const folder = scratchFolder();
  const blobs = path.join(folder, "blobs");
  const { engine, prefix } = fleet(redis);
  return {
    prefix,
    blobs,
    file: path.join(folder, "go"),
    engine: engine({ worker: false, blobs: directoryBlobs(blobs) }),
    start: (...flags) => startWorker([redis.url, ...participants, "--prefix", prefix, "--blobs", blobs, ...flags]),
  };
}

describe.skipIf(!hasRedis)("pixmill flow worker", () => {
  const redis = suiteRedis();

  test("on SIGTERM it finishes its call and takes no other; past --drain it hands the call back", async () => {
    const { engine, start, file } = setUp(redis);
    const id = await engine.launch(node("sequence", {}, node("await file"), node("count")), { file, count: 0 });
    const hasty = start("--drain", "100ms", "--stalled-after", "1h");
    await eventually(() => expect(hasty.stdout).not.toBe(""));
    hasty.kill("SIGTERM");
    expect(await hasty.ended).toEqual([0, null]);

    const patient = start();
    await eventually(() => expect(patient.stdout).toBe(hasty.stdout));
    patient.kill("SIGTERM");
    await eventually(() => expect(patient.stderr).toContain("Finishing"));
    fs.writeFileSync(file, "");
    expect([await patient.ended, patient.stdout]).toEqual([[0, null], hasty.stdout]);
    expect(await engine.get(id)).toMatchObject({ status: "running", fields: { pid: expect.any(Number), count: 0 } });
    expect(patient.stderr + hasty.stderr).not.toContain("pixmill:");
  });

  test("a call that keeps killing its workers becomes an error that can be replayed", async () => {
    const { engine, start, prefix } = setUp(redis);
    const id = await engine.launch(node("die", { unless: "${fixed}" }));
    await start("--stalled-after", "1s").ended;
    // Stands for three more deaths, each of which would take a process.
    const [job] = await redis.command("LRANGE", `${prefix}:queue:name-die:active`, 0, 0);
    await redis.command("HSET", `${prefix}:queue:name-die:${job}`, "stc", 3);
    await start("--stalled-after", "1s").ended;
    start("--stalled-after", "1s");
    const { errors } = await engine.settled(id);
    expect(errors).toMatchObject([{ code: "worker-died", message: expect.stringContaining("5 workers died") }]);
    await engine.replay(errors[0].id, { fixed: true });
    expect((await engine.settled(id)).status).toBe("completed");
  });

  test("--keep removes finished runs, and leaves those that wait for a person", async () => {
    const { engine, start } = setUp(redis);
    await engine.launch(node("count"), { count: 0 });
    const id = await engine.launch(node("user_ana"));
    const worker = start("--keep", "1s");
    await eventually(() => expect(worker.stderr).toContain("Removed 1 finished"));
    expect(await engine.list()).toMatchObject([{ id, status: "waiting" }]);
  });

  test.each([
    [[], "Give Redis's URL"],
    [["URL"], "Say where pictures are kept"],
    [["URL", "--blobs", "gs://bucket"], "no other kind of URL"],
    [["URL", "--keep", "30"], '"30" is not a duration'],
  ])("%j is refused", async (words, message) => {
    const args = words.map((word) => word.replace("URL", redis.url));
    const worker = startWorker([...args, ...participants], { env: { ...process.env, REDIS_URL: "" } });
    expect([await worker.ended, worker.stderr]).toEqual([[1, null], expect.stringContaining(message)]);
  });

  test(`${TRIAL} images survive killed workers and a restarted Redis`, { timeout: 60_000 + TRIAL * 600 }, async () => {
    const server = await ownRedis({ appendfsync: "always" });
    const { engine, start, blobs, prefix } = setUp(server);
    const sources = await each([0, 1, 2, 3, 4], (i) =>
      fromRgba(photo(64, 40 + 2 * i))
        .jpeg()
        .toBuffer(),
    );
    const definition = node("sequence", {}, node("thumbnail"), node("wait", { for: "10ms" }), node("count"));
    const ids = await each(Array(TRIAL).keys(), async (i) =>
      engine.launch(definition, { image: await engine.blobs.put(sources[i % 5]), count: 0 }),
    );

    const all = [];
    const launch = () => all[all.push(start("--workers", "1", "--stalled-after", "2s")) - 1];
    const workers = [launch(), launch(), launch()];
    const outputs = () => fs.readdirSync(blobs).filter((name) => name.length > 36 && !name.includes("."));
    const completed = () => server.command("ZCARD", `${prefix}:index:completed`);
    // Trouble comes at even steps of the progress, so it strikes busy workers however fast the machine is.
    const troubles = Math.max(5, TRIAL / 100);
    for (let i = 0; i < troubles; i++) {
      while (outputs().length + (await completed()) < (2 * TRIAL * (i + 1)) / (troubles + 2)) await sleep(30);
      if (i % 5 === 2) {
        await server.kill();
        await server.start();
      } else {
        workers[i % 3].kill("SIGKILL");
        workers[i % 3] = launch();
      }
    }

    const runs = await each(ids, (id) => engine.settled(id));
    await each(runs.entries(), async ([i, { status, fields }]) => {
      expect([status, fields.count]).toEqual(["completed", 1]);
      const bytes = await (await engine.blobs.get(fields.thumbnail)).arrayBuffer();
      const { info } = await sharp(bytes).raw().toBuffer({ resolveWithObject: true });
      expect([info.width, info.height]).toEqual([32, 20 + (i % 5)]);
    });
    // A call may be made again, but under its one key.
    const calls = all.flatMap(({ stdout }) => stdout.split("\n")).filter(Boolean);
    expect([new Set(calls).size, outputs().length, await completed()]).toEqual([TRIAL, TRIAL, TRIAL]);
    if (process.env.PIXMILL_TRIAL) console.log(`${all.length - 3} kills, ${calls.length - TRIAL} counts repeated`);
  });
});
