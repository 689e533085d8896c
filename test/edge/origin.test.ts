// A request can never make the handler fetch outside its base URL. Every address here is a server of the test's own.
import { expect, test, vi } from "vitest";
import { createHandler } from "../../src/edge/index.ts";
import { pool } from "../support/inline.ts";
import { ask, jpeg, shapeOf, startOrigin } from "./support.ts";

const create = (source, options = {}) => createHandler({ source, pool, onError() {}, ...options });
const servePhoto = (_, response) => response.end(jpeg);

test.each(["/public", "/public/"])("fetches below %s, with none of the client's query or headers", async (folder) => {
  let heard = null;
  const origin = await startOrigin((request, response) => {
    heard = request.headers;
    response.end(jpeg);
  });
  const headers = { cookie: "a=b", authorization: "Bearer c", range: "bytes=0-1" };
  const response = await ask(create(`${origin.url}${folder}?key=k`), "/a/caf%C3%A9%20%3F%23.jpg?w=30", { headers });
  expect(await shapeOf(response)).toBe("jpeg 30x20");
  expect(origin.requests).toEqual(["/public/a/caf%C3%A9%20%3F%23.jpg?key=k"]);
  expect(Object.keys(heard).filter((name) => name in headers)).toEqual([]);
});

test("no path leads out of the base, whether that is a URL or a function joins it carelessly", async () => {
  const [origin, other] = [await startOrigin(servePhoto), await startOrigin(servePhoto)];
  const paths = [
    ...["/../secret", "/%2e%2e/secret", "/a/..%2f..%2fsecret", "/..%5csecret", "/%252e%252e/secret", "/..;/secret"],
    ...["/a/%2e%09%2e/%2e%0a%2e/secret", "/a%252f..%252f..%252fsecret", "/%c0%ae%c0%ae/secret", "/.env", "/a%00.jpg"],
    ...["//", "/\\", "/%2f", "/%5c", "/%09/", "/http://", "/http:", "/@", "/:x@"].map((way) => `${way}${other.host}/a`),
  ];
  const base = `${origin.url}/public`;
  for (const source of [base, (path) => fetch(base + path), (path) => fetch(new URL(`/public${path}`, base))]) {
    for (const path of paths) expect([200, 400]).toContain((await ask(create(source), `${path}?w=8`)).status);
  }
  expect(other.requests).toEqual([]);
  expect(origin.requests).toContain("/public/secret");
  expect(origin.requests.filter((url) => !/^\/public\/[^.]/.test(url) || /\.\.|%2e|%2f|%5c/i.test(url))).toEqual([]);
});

test("follows a redirect only while it stays below the base", async () => {
  let location = "";
  const other = await startOrigin(servePhoto);
  const origin = await startOrigin((request, response) =>
    request.url === "/public/old" ? response.writeHead(302, { location }).end() : response.end(jpeg),
  );
  const handler = create(`${origin.url}/public`);
  const outside = [
    ...["/secret", "../secret", "/public-not/a", "/public/..%2fsecret", "/public/%2e%2e/secret", "http://["],
    ...[`${other.url}/public/a`, `//${other.host}/public/a`, `http://${origin.host}@${other.host}/public/a`],
  ];
  for (location of outside) expect((await ask(handler, "/old")).status).toBe(502);
  expect([...new Set(origin.requests), ...other.requests]).toEqual(["/public/old"]);

  location = "new";
  expect(await shapeOf(await ask(handler, "/old?w=30"))).toBe("jpeg 30x20");
  location = "old";
  expect(await shapeOf(await ask(handler, "/old"))).toContain("more than 3 times");
});

test.each([
  [400, 404],
  [404, 404],
  [410, 404],
  [206, 502],
  [403, 502],
  [500, 502],
])("the origin's %i is a %i", async (status, expected) => {
  const origin = await startOrigin((_, response) => response.writeHead(status).end(jpeg));
  expect((await ask(create(origin.url), "/a")).status).toBe(expected);
});

test("a download that breaks off is a 502", async () => {
  const origin = await startOrigin((_, response) =>
    response.writeHead(200, { "content-length": jpeg.length }).write(jpeg.subarray(0, 99), () => response.destroy()),
  );
  expect((await ask(create(origin.url), "/a")).status).toBe(502);
});

test.each([
  [504, "never answers", () => {}],
  [504, "stalls", (response) => response.write("a")],
  [413, "announces too much", (response) => response.writeHead(200, { "content-length": 2 ** 30 }).write("a")],
  [413, "sends too much", (response) => response.write(jpeg)],
])("%i, and the connection is closed, when the origin %s", async (status, _, answer) => {
  const closed = vi.fn();
  const origin = await startOrigin((_, response) => answer(response.on("close", closed)));
  const handler = create(origin.url, { timeout: status === 504 ? 1000 : 60_000, limits: { inputBytes: 1000 } });
  expect((await ask(handler, "/a")).status).toBe(status);
  await expect.poll(() => closed.mock.calls.length, { timeout: 10_000 }).toBe(origin.requests.length);
});
