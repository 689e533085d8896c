import { expect, test, vi } from "vitest";
import { createHandler, signUrl } from "../../src/edge/index.ts";
import { pool } from "../support/inline.ts";
import { ask, png } from "./support.ts";

const secret = "correct horse battery";
const create = (options = {}) => createHandler({ source: () => png, secret, pool, ...options });
const statusOf = async (...args) => (await ask(...args)).status;

test("a signed URL is served, however its query is ordered or its path is encoded", async () => {
  const signed = await signUrl("/café.png?w=40&h=30", { secret });
  expect(signed).toMatch(/^\/caf%C3%A9\.png\?w=40&h=30&sig=[\w-]{43}$/);
  const same = [signed, signed.replace("w=40&h=30", "h=30&w=40"), signed.replace("%C3", "%c3"), `${signed}&fbclid=1`];
  for (const address of same) expect(await statusOf(create(), address)).toBe(200);
});

test("any other is refused before the source is asked", async () => {
  const source = vi.fn();
  const signed = await signUrl("/a.png?w=40", { secret, expires: new Date(Date.now() + 1e6) });
  const others = [
    "/a.png?w=40",
    signed.replace("a.png", "b.png"),
    signed.replace("w=40", "w=41"),
    signed.replace("expires=", "expires=9"),
    signed.replace(/&expires=\d+/, ""),
    signed.slice(0, -1),
    `${signed}&blur=9`,
    `${signed}&v=2`,
    await signUrl("/a.png?w=40", { secret: `${secret}!` }),
    await signUrl("/a.png?w=40", { secret, expires: new Date(Date.now() - 1000) }),
  ];
  for (const address of others) expect(await statusOf(create({ source }), address)).toBe(403);
  expect(source).not.toHaveBeenCalled();
});

test("no cache keeps an image past its URL's expiry", async () => {
  const response = await ask(create(), await signUrl("/a", { secret, expires: new Date(Date.now() + 500_000) }));
  expect(response.headers.get("cache-control")).toMatch(/^public, max-age=(4\d\d|500)$/);
});

test("a URL for reading is no good for uploading", async () => {
  const upload = { method: "POST", body: png };
  expect(await statusOf(create(), await signUrl("/a", { secret }), upload)).toBe(403);
  expect(await statusOf(create(), await signUrl("/a", { secret, method: "POST" }), upload)).toBe(200);
});

test("an old secret stays good while it is listed", async () => {
  const handler = create({ secret: ["a new secret, long enough", secret] });
  expect(await statusOf(handler, await signUrl("/a", { secret }))).toBe(200);
});

test("the prefix is not signed, so a gateway may change it", async () => {
  const signed = await signUrl("https://example.com/functions/v1/images/a", { secret, prefix: "/functions/v1/images" });
  const inside = signed.replace("https://example.com/functions/v1", "");
  expect(await statusOf(create({ prefix: "/images" }), inside)).toBe(200);
  await expect(signUrl("/a", { secret, prefix: "/images" })).rejects.toMatchObject({ code: "invalid-option" });
});
