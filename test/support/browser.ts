// Opens pages of a folder in a real Chromium, from servers on the loopback address.
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { chromium } from "playwright";
import { build } from "vite";
import { findChromium } from "./programs.ts";

export const chromiumPath = findChromium();

export const launchChromium = () => chromium.launch({ executablePath: chromiumPath });

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".jpg": "image/jpeg",
  ".png": "image/png",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

/** Serves the files of some folders, the first that has the path winning. Anything sent to it is accepted. */
export async function serveFolders(folders, headers = {}) {
  const server = http.createServer((request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    if (request.method !== "GET") return request.resume().on("end", () => response.end("{}"));
    const file = folders
      .map((folder) => path.join(folder, pathname.replace(/\/$/, "/index.html")))
      .find((name) => path.extname(name) && fs.existsSync(name));
    if (!file) return response.writeHead(404).end();
    const type = TYPES[path.extname(file)] ?? "application/octet-stream";
    response.writeHead(200, { "content-type": type, "access-control-allow-origin": "*", ...headers });
    fs.createReadStream(file).pipe(response);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return { origin: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}

/** Builds a folder's index.html as a user of Vite would, with no configuration. Gives the folder of the output. */
export async function buildWithVite(root) {
  await build({ root, configFile: false, logLevel: "error" });
  return path.join(root, "dist");
}
