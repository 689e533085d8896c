// Loaded before each example, in place of the network. See examples.test.ts.
import fs from "node:fs";

const realFetch = globalThis.fetch;

globalThis.fetch = async (...args) => {
  const request = new Request(...args);
  const { protocol, hostname, pathname } = new URL(request.url);
  if (!protocol.startsWith("http") || ["localhost", "127.0.0.1"].includes(hostname)) return realFetch(request);
  if (!/(^|\.)example\.com$/.test(hostname)) throw new Error(`Examples may reach only example.com, not ${hostname}.`);
  request.signal.throwIfAborted();
  if (request.method !== "GET")
    return Response.json({ url: request.url, size: (await request.arrayBuffer()).byteLength });
  const file = `.${pathname}`;
  return fs.existsSync(file) ? new Response(fs.readFileSync(file)) : new Response(null, { status: 404 });
};
