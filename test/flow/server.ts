import { once } from "node:events";
import { serve } from "@hono/node-server";
import { onTestFinished } from "vitest";
import { launchChromium } from "../support/browser.ts";

/** Serves a handler on loopback for the length of the test, and gives its origin. */
export async function serveForTest(fetch) {
  const server = serve({ fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export async function openBrowser(options?) {
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  return browser.newContext(options);
}
