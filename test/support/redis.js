// A real Redis on the loopback address. Benchmarks use it too, so it is plain JavaScript.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { Redis } from "ioredis";

const HOST = "127.0.0.1";

async function freePort() {
  const server = net.createServer().listen(0, HOST);
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** `settings` are those of redis.conf. `kill` is a crash, and `start` then reads what was written before it. */
export async function startRedis(settings = {}) {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), "pixmill-redis-"));
  const port = await freePort();
  const all = { bind: HOST, port, dir, save: "", appendonly: "yes", ...settings };
  const flags = Object.entries(all).flatMap(([name, value]) => [`--${name}`, String(value)]);
  let server;
  let exited;
  const redis = {
    url: `redis://${HOST}:${port}`,
    dir,
    start() {
      server = spawn("redis-server", flags, { stdio: ["ignore", "pipe", "inherit"] });
      exited = once(server, "exit");
      let log = "";
      return new Promise((resolve, reject) => {
        server.stdout.on("data", (text) => {
          log += text;
          if (log.includes("Ready to accept connections")) resolve(redis);
        });
        exited.then(() => reject(new Error(`redis-server ended early:\n${log}`)), reject);
      });
    },
    async kill() {
      server.kill("SIGKILL");
      await exited;
    },
    async command(...words) {
      const client = new Redis({ host: HOST, port, password: settings.requirepass });
      return client.call(...words).finally(() => client.disconnect());
    },
    async close() {
      await redis.kill();
      fs.rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  return redis.start();
}
