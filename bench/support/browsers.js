// Calls a module's function in a fresh page of a real browser. The page posts its answer, so no debugger slows it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { chromium } from "playwright";
import { execute, inFolder, onPath, PATIENCE } from "./programs.js";

const root = path.resolve(import.meta.dirname, "../..");

/** Exact timers, and no first-run pages. What Firefox would send elsewhere ends at the benchmark's own server. */
const firefoxPreferences = ({ hostname, port }) => ({
  "privacy.reduceTimerPrecision": false,
  "browser.aboutwelcome.enabled": false,
  "browser.newtabpage.enabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.dns.disablePrefetch": true,
  "network.trr.mode": 5,
  "network.proxy.type": 1,
  "network.proxy.failover_direct": false,
  "network.proxy.allow_bypass": false,
  "network.proxy.http": hostname,
  "network.proxy.http_port": Number(port),
  "network.proxy.ssl": hostname,
  "network.proxy.ssl_port": Number(port),
});

/** `visit` keeps a page open until `answer` settles. `settle` is the time for which a new browser is still busy. */
export const BROWSERS = {
  Chromium: {
    program: onPath("chromium", "chromium-browser", "google-chrome") ?? chromium.executablePath(),
    settle: 1000,
    async visit(url, profile, answer) {
      const browser = await chromium.launchPersistentContext(profile, { executablePath: this.program });
      try {
        await browser.pages()[0].goto(url.href, { waitUntil: "commit" });
        return await answer;
      } finally {
        await browser.close();
      }
    },
  },
  Firefox: {
    program: onPath("firefox", "firefox-esr") ?? "firefox",
    settle: 2000,
    async visit(url, profile, answer) {
      const lines = Object.entries(firefoxPreferences(url)).map((pair) => `user_pref(${pair.map(JSON.stringify)});`);
      fs.writeFileSync(path.join(profile, "user.js"), lines.join("\n"));
      const browser = spawn(this.program, ["--headless", "--no-remote", "--profile", profile, url], {
        stdio: "ignore",
      });
      await once(browser, "spawn");
      const exit = once(browser, "exit");
      return answer.finally(() => browser.kill() && exit);
    },
  },
};

export const versionOf = (browser) => `${browser} ${execute(BROWSERS[browser].program, ["--version"]).match(/\d+/)}`;

/** Calls `name` of a module in bench/page with the `files`, as blobs under the same keys, and then with `args`. */
export async function inPage(browser, { module, name, files = {}, args = [] }) {
  const app = new Hono();
  const posted = new Promise((resolve) => {
    app.post("/answer", async (context) => {
      resolve(await context.req.json());
      return context.body(null);
    });
  });
  const { settle } = BROWSERS[browser];
  app.get("/call", (context) => context.json({ module, name, keys: Object.keys(files), args, settle }));
  app.get("/files/:key", (context) => context.body(fs.readFileSync(files[context.req.param("key")])));
  for (const folder of ["bench", "dist", "node_modules"]) app.get(`/${folder}/*`, serveStatic({ root }));

  const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  await once(server, "listening");
  const url = new URL(`http://127.0.0.1:${server.address().port}/bench/page/index.html`);
  const answer = Promise.race([posted, sleep(PATIENCE, { error: "The page did not answer." }, { ref: false })]);
  try {
    const { value, error } = await inFolder((profile) => BROWSERS[browser].visit(url, profile, answer));
    if (error) throw new Error(error);
    return value;
  } finally {
    server.close().closeAllConnections();
  }
}
