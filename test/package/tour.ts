// Leads a browser through pages with no driver, since Playwright cannot drive a stock Firefox. Each page ends by going
// to the tour's address with its outcome, and the answer to that is held back until it can be the next page.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { launchChromium } from "../support/browser.ts";

export async function openInChromium(url) {
  const browser = await launchChromium();
  await (await browser.newPage()).evaluate((url) => location.assign(url), url);
  return () => browser.close();
}

/** With no name look-ups, Firefox's own services reach no one. */
const PREFERENCES = { "network.dns.disabled": true, "network.trr.mode": 5, "termsofuse.bypassNotification": true };

export function openInFirefox(url, program, folder) {
  const profile = fs.mkdtempSync(path.join(folder, "firefox-"));
  const lines = Object.entries(PREFERENCES).map(([name, value]) => `user_pref("${name}", ${value});`);
  fs.writeFileSync(path.join(profile, "user.js"), lines.join("\n"));
  const args = ["--headless", "--no-remote", "--profile", profile, url];
  const child = spawn(program, args, { env: { ...process.env, HOME: profile }, stdio: "ignore" });
  const ended = once(child, "exit");
  return () => child.kill() && ended;
}

/** `open` takes the first address, and gives the way to close the browser. */
export async function startTour(open) {
  const arrivals = new EventEmitter();
  let held = null;
  const server = http.createServer(({ url }, response) => {
    const { pathname, searchParams } = new URL(url, "http://localhost");
    if (pathname !== "/") return response.writeHead(404).end();
    held = response;
    arrivals.emit("outcome", JSON.parse(searchParams.get("outcome")));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `http://127.0.0.1:${server.address().port}/`;
  const [closeBrowser] = await Promise.all([open(address), once(arrivals, "outcome")]);
  return {
    async visit(url) {
      held.writeHead(302, { location: `${url}#${address}`, "cache-control": "no-store" }).end();
      return (await once(arrivals, "outcome"))[0];
    },
    async close() {
      server.close().closeAllConnections();
      await closeBrowser();
    },
  };
}
