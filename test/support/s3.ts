// A real S3 server, SeaweedFS, on loopback; and a proxy that makes it unreliable.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { AwsClient } from "aws4fetch";
import { vi } from "vitest";
import { findProgram } from "./programs.ts";

const HOST = "127.0.0.1";
const PARTS = ["s3", "master", "volume", "filer"];
const credentials = { accessKeyId: "tester", secretAccessKey: "not/a+secret" };

export const weed = findProgram("weed", "micromamba create -p DIR -c conda-forge seaweedfs, and add DIR/bin to PATH");

async function listen(server) {
  await once(server.listen(0, HOST), "listening");
  return server.address().port;
}

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => net.createServer());
  const ports = await Promise.all(servers.map(listen));
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** How to reach a server: `options` for `s3Bucket` and `s3Blobs`, and `env` for another process. */
const access = (port) => ({
  options: { endpoint: `http://${HOST}:${port}`, region: "us-east-1", credentials },
  env: {
    AWS_ENDPOINT_URL_S3: `http://${HOST}:${port}`,
    AWS_REGION: "us-east-1",
    AWS_ACCESS_KEY_ID: credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    AWS_SESSION_TOKEN: "",
  },
});

/** Starts a server that checks signatures, with these buckets, empty. */
export async function startS3(...buckets) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "pixmill-s3-"));
  const keys = { accessKey: credentials.accessKeyId, secretKey: credentials.secretAccessKey };
  const identity = { name: "tester", credentials: [keys], actions: ["Admin", "Read", "Write", "List"] };
  fs.writeFileSync(path.join(folder, "s3.json"), JSON.stringify({ identities: [identity] }));
  const portFlags = PARTS.flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  const ports = await freePorts(portFlags.length);
  const flags = {
    ...Object.fromEntries(portFlags.map((flag, i) => [flag, ports[i]])),
    ip: HOST,
    "ip.bind": HOST,
    "master.telemetry": false,
    "master.peers": "none",
    "master.volumeSizeLimitMB": 256,
    "volume.max": 100,
    "volume.minFreeSpace": "100MiB",
    dir: folder,
    s3: true,
    "s3.config": "s3.json",
    "s3.port.iceberg": 0,
    "s3.localSocket": "s3.sock",
    "filer.localSocket": "filer.sock",
  };
  const log = fs.openSync(path.join(folder, "log"), "w");
  const args = ["server", ...Object.entries(flags).map(([flag, value]) => `-${flag}=${value}`)];
  const server = spawn(weed, args, { cwd: folder, env: { HOME: folder }, stdio: ["ignore", log, log] });
  fs.closeSync(log);
  const exited = once(server, "exit");
  async function close() {
    server.kill("SIGKILL");
    await exited;
    fs.rmSync(folder, { recursive: true, force: true });
    // No flag moves these.
    for (const part of PARTS)
      fs.rmSync(`/tmp/seaweedfs-${part}-grpc-${flags[`${part}.port.grpc`]}.sock`, { force: true });
  }

  const { options, env } = access(ports[0]);
  const client = new AwsClient({ ...credentials, service: "s3", region: options.region, retries: 0 });
  async function create(bucket) {
    // A new server takes one object and then none for 15 s, which is waited out here.
    const probe = ["PUT", "/probe", "bytes"];
    for (const [method, key, body] of [["PUT", ""], probe, probe, ["DELETE", "/probe"]]) {
      const response = await client.fetch(`${options.endpoint}/${bucket}${key}`, { method, body });
      if (!response.ok && response.status !== 409) throw new Error(await response.text());
    }
  }
  try {
    for (const bucket of buckets) await vi.waitFor(() => create(bucket), { timeout: 120_000, interval: 250 });
  } catch (cause) {
    const said = fs.readFileSync(path.join(folder, "log"), "utf8").slice(-2000);
    await close();
    throw new Error(`SeaweedFS did not start:\n${said}`, { cause });
  }
  return { options, env, pid: server.pid, close };
}

/**
 * Passes requests on to a server from `startS3`. `fault(request)` may give a status to answer with instead, "reset" to
 * drop the connection, "cut" to drop it halfway through the reply, or "hang".
 */
export async function startProxy(s3, fault) {
  const { port } = new URL(s3.options.endpoint);
  const agent = new http.Agent({ keepAlive: true });
  const proxy = http.createServer((request, response) => {
    const trouble = fault(request);
    if (trouble === "hang") return;
    if (trouble === "reset") return request.socket.destroy();
    if (typeof trouble === "number") return request.resume().on("end", () => response.writeHead(trouble).end());
    const { method, url, headers } = request;
    const onward = http.request({ host: HOST, port, method, path: url, headers, agent }, (reply) => {
      response.writeHead(reply.statusCode, reply.headers);
      if (trouble !== "cut") return reply.pipe(response);
      reply.once("data", (chunk) => response.write(chunk.subarray(0, chunk.length / 2), () => response.destroy()));
    });
    request.on("error", () => onward.destroy());
    request.pipe(onward).on("error", () => response.destroy());
  });
  function close() {
    proxy.close().closeAllConnections();
    agent.destroy();
  }
  return { ...access(await listen(proxy)), close };
}
