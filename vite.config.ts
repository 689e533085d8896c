import { playwright } from "@vitest/browser-playwright";
import { defineConfig } from "vitest/config";
import { findChromium } from "./test/support/programs.ts";

const chromium = findChromium();
const browserTests = "test/**/*.browser.test.ts";

const node = { test: { name: "node", include: ["test/**/*.test.ts"], exclude: [browserTests] } };
const browser = {
  test: {
    name: "chromium",
    include: [browserTests],
    browser: {
      enabled: true,
      headless: true,
      screenshotFailures: false,
      provider: playwright({ launchOptions: { executablePath: chromium } }),
      instances: [{ browser: "chromium" }],
    },
  },
};

export default defineConfig({
  assetsInclude: ["**/*.wasm"],
  test: {
    testTimeout: 120_000,
    hookTimeout: 300_000,
    projects: (chromium ? [node, browser] : [node]).map((project) => ({ extends: true, ...project })),
  },
});
