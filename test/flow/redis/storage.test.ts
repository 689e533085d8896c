import fs from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { storageContract } from "../../../src/flow/storage/contract.ts";
import { redisStorage } from "../../../src/flow/storage/redis/index.ts";
import { node } from "../support.ts";
import { eventually, fleet, hasRedis, ownRedis, suiteRedis } from "./support.ts";

const sequence = (...children) => node("sequence", {}, ...children);

test.each([undefined, "", "localhost:6379", "http://host", "redis://:se/cret@host", "redis://host/db"])(
  "the URL %j is refused, and not repeated",
  (url) => expect(() => redisStorage(url)).toThrow(/^Redis's URL must be like (?!.*cret)/),
);

describe.skipIf(!hasRedis)("on Redis", () => {
  const redis = suiteRedis();

  test.each(Object.entries(storageContract((prefix) => redisStorage(redis.url, { prefix }))))("%s", (_, run) => run());

  test("a long list comes whole and in order", async () => {
    const engine = fleet(redis).engine({ worker: false });
    const ids = Array.from({ length: 1100 }, (_, i) => `run ${String(i).padStart(4, "0")}`);
    await Promise.all(ids.map((id) => engine.launch(node("a"), {}, { id })));
    const all = await engine.list();
    expect(all.map(({ id }) => id).sort()).toEqual(ids);
    expect(all).toEqual(all.toSorted((a, b) => b.launchedAt - a.launchedAt || (a.id < b.id ? 1 : -1)));
    expect(await engine.list({ status: "running", after: all[99], limit: 700 })).toEqual(all.slice(100, 800));
  });

  test("a pruned run leaves no key, and no job for its timeout", async () => {
    const { engine, prefix } = fleet(redis);
    const worker = engine().register("a", () => {});
    const { id } = await worker.settled(await worker.launch(node("a", { timeout: "1w" })));
    const [{ nonce }] = await worker.list();
    await worker.prune({ olderThan: "0s" });
    await eventually(async () => {
      const keys = await redis.command("KEYS", `${prefix}:*`);
      expect(keys.filter((key) => [id, nonce, "index", "outbox", "delayed"].some((it) => key.includes(it)))).toEqual(
        [],
      );
    });
  });

  test("a lease outlasts its duration while it is held", async () => {
    const { storage } = fleet(redis, { stalledAfter: 1500 });
    const [a, b] = [storage(), storage()];
    const release = await a.lease("run");
    await new Promise((resolve) => setTimeout(resolve, 2000));
    expect(await b.lease("run")).toBeUndefined();
    await release();
    await Promise.all([a.close(), b.close()]);
  });

  test("keys in a later layout are refused", async () => {
    const { engine, prefix } = fleet(redis);
    await redis.command("SET", `${prefix}:layout`, 2);
    await expect(engine().list()).rejects.toThrow("are in layout 2");
  });

  test("a Redis that would evict runs is refused, and one that keeps no log is warned of", async () => {
    const server = await ownRedis({ appendonly: "no", maxmemory: "100mb", "maxmemory-policy": "allkeys-lru" });
    const engine = fleet(server).engine();
    await expect(engine.launch(node("a"))).rejects.toThrow("Change its allkeys-lru policy to noeviction");
    await server.command("CONFIG", "SET", "maxmemory-policy", "noeviction");
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    expect(await engine.list()).toEqual([]);
    expect(warn.mock.calls).toEqual([[expect.stringContaining("Set its appendonly to yes")]]);
  });

  test("a password is decoded from the URL, and a wrong one is not shown", async () => {
    const { url } = await ownRedis({ requirepass: "p@ss/word" });
    const withPassword = (password) => fleet({ url: url.replace("//", `//:${encodeURIComponent(password)}@`) });
    await expect(withPassword("wrong").engine().list()).rejects.toThrow(/^Redis at [\d.:]+ refused the URL's user/);
    await expect(fleet({ url }).engine().list()).rejects.toThrow("refused the URL's user");
    const engine = withPassword("p@ss/word")
      .engine()
      .register("a", () => {});
    expect((await engine.settled(await engine.launch(node("a")))).status).toBe("completed");
  });

  test("a full Redis refuses launches, loses nothing, and goes on when it has room", async () => {
    const server = await ownRedis();
    const { engine, faults } = fleet(server, { stalledAfter: 1000 });
    const worker = engine().register("fill", async ({ fields }) => {
      if (faults.length === 0) await server.command("CONFIG", "SET", "maxmemory", 1);
      return { n: fields.n + 1 };
    });
    const id = await worker.launch(sequence(node("fill"), node("fill")), { n: 0 });
    await eventually(() => expect(String(faults[0])).toContain("OOM"));
    await expect(worker.launch(node("fill"))).rejects.toThrow("OOM");
    await server.command("CONFIG", "SET", "maxmemory", 0);
    expect(await worker.settled(id)).toMatchObject({ status: "completed", fields: { n: 2 } });
    expect([await worker.list(), faults.length < 50]).toMatchObject([[{ id }], true]);
  });

  test("a launch waits through a restart, and fails with the address in a longer outage", async () => {
    const server = await ownRedis();
    const { engine } = fleet(server);
    const [worker, other] = [engine().register("a", () => {}), engine().register("a", () => {})];
    await worker.settled(await worker.launch(node("a")));
    await server.kill();
    const launched = worker.launch(node("a"));
    await server.start();
    expect((await worker.settled(await launched)).status).toBe("completed");
    await server.kill();
    await other.close();
    await expect(worker.launch(node("a"))).rejects.toThrow(`${new URL(server.url).host} cannot be reached`);
  });

  test("a Redis that has lost its last commits is followed from where it is", async () => {
    const server = await ownRedis({ appendfsync: "always" });
    const { engine, prefix } = fleet(server, { stalledAfter: 1000 });
    const log = `${server.dir}/appendonlydir/appendonly.aof.1.incr.aof`;
    let length = 0;
    const count = ({ fields }) => {
      if (fields.n === 1) length ||= fs.statSync(log).size;
      return { n: fields.n + 1 };
    };
    const [worker, reader] = [engine().register("count", count), engine({ worker: false })];
    const id = await worker.launch(node("iterator", { times: 4 }, node("count")), { n: 0 });
    expect((await reader.settled(id)).fields).toEqual({ n: 4 });
    await worker.close();
    await server.kill();
    fs.truncateSync(log, length);
    await server.start();
    // As when the call's job is completed again after the restart, though its reply was lost.
    await server.command("DEL", ...(await server.command("KEYS", `${prefix}:queue:*`)), `${prefix}:outbox`);
    const next = engine().register("count", ({ fields }) => ({ other: (fields.other ?? 0) + 1 }));
    await next.settled(id);
    expect(await reader.get(id)).toMatchObject({ status: "completed", fields: { n: 1, other: 3 } });
  });
});
