import http from "node:http";
import sharp from "sharp";
import { onTestFinished } from "vitest";
import { fromRgba, photo } from "../support/pictures.ts";

export const jpeg = await fromRgba(photo(600, 400)).jpeg().toBuffer();
export const png = await fromRgba(photo(120, 80, { alpha: true }))
  .png()
  .toBuffer();

/** Calls a handler as a server would. */
export const ask = (handler, address, init = {}) =>
  handler(new Request(`http://localhost${address}`, { duplex: "half", ...init }));

/** The format and size of a response's image, as sharp reads them: "jpeg 600x400". */
export async function shapeOf(response) {
  if (response.status !== 200) return `${response.status} ${await response.text()}`;
  const { format, width, height } = await sharp(await response.arrayBuffer()).metadata();
  return `${format} ${width}x${height}`;
}

/** A server on the loopback address, for one test, that records what it is asked for. */
export async function startOrigin(answer) {
  const requests = [];
  const server = http.createServer((request, response) => {
    requests.push(request.url);
    answer(request, response);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  return { host, url: `http://${host}`, requests };
}
