import { gzipSync } from "node:zlib";
import { test } from "vitest";
import { ascii } from "../../src/image/bytes.ts";
import { inspect } from "../../src/index.ts";
import { card, decode, expectRefusal } from "../plugins/cards.ts";
import { writeHeic } from "../plugins/heif-files.ts";
import { jxlHeader } from "../plugins/jxl-files.ts";
import { pool } from "../support/inline.ts";
import { fromRgba } from "../support/pictures.ts";

const picture = () => fromRgba(card());
const SVG = '<svg xmlns="http://www.w3.org/2000/svg"/>';

test.each([
  ['HEIC file. Add the heic codec: import { heic } from "pixmill/codecs/heic"', writeHeic(card())],
  ["AVIF file. Add the avif codec", await picture().avif().toBuffer()],
  ["AVIF", ascii("\0\0\0\x18ftypmif1\0\0\0\0mif1avif")],
  ["JPEG XL file. Add the jxl codec", jxlHeader()],
  ["JPEG XL", ascii("\0\0\0\fJXL \r\n\x87\n")],
  ["TIFF", await picture().tiff().toBuffer()],
  ["TIFF", await picture().tiff({ bigtiff: true }).toBuffer()],
  ["BMP", ascii(`BM${"\0".repeat(12)}(\0\0\0`)],
  ["SVG", Buffer.from(SVG)],
  ["SVG", Buffer.from(`\ufeff<?xml version="1.0"?>\n<!-- An <html> licence. -->\n<!DOCTYPE svg>${SVG}`)],
  ["SVG", Buffer.from(`\ufeff${SVG}`, "utf16le")],
  ["PDF", ascii("%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")],
  ["HTML page, not an image. If it was downloaded", Buffer.from("\n<!DOCTYPE html><title>404</title>")],
  ["HTML", Buffer.from("<html>\r\n<head><title>502 Bad Gateway</title></head>")],
  ["XML", Buffer.from('<?xml version="1.0"?><Error><Code>AccessDenied</Code></Error>')],
  ["JSON", Buffer.from('{ "error": "expired" }')],
  ["base64", Buffer.from((await picture().jpeg().toBuffer()).toString("base64"))],
  ["data URL", Buffer.from("data:image/png;base64,iVBORw0KGgo=")],
  ["Git LFS", Buffer.from("version https://git-lfs.github.com/spec/v1\n")],
  ["text", Buffer.from("The wide picture was not found.\n")],
  ["camera raw", ascii("II*\0\x10\0\0\0CR\x02\0")],
  ["camera raw", ascii("\0\0\0\x18ftypcrx \0\0\0\x01crx isom")],
  ["camera raw", ascii("II*\0\b\0\0\0\x01\0\x12\xc6\x01\0\x04\0\0\0\x01\x04\0\0")],
  ["video", ascii("\0\0\0\x14ftypqt  \0\0\0\0qt  ")],
  ["sound", ascii("\0\0\0\x14ftypM4A \0\0\0\0isom")],
  ["ICO", ascii("\0\0\x01\0\x01\0")],
  ["Photoshop", ascii("8BPS\0\x01")],
  ["JPEG 2000", ascii("\0\0\0\fjP  \r\n\x87\n")],
  ["ZIP", ascii("PK\x03\x04\x14\0")],
  ["gzip", gzipSync(SVG)],
  ["empty file", new Uint8Array()],
  ["not an image in a format that pixmill knows", Uint8Array.of(1, 2, 3, 200, 0, 7)],
])("an error names: %s (%#)", async (name, file) => {
  await expectRefusal(decode(file, { pool }), "unsupported", name);
  await expectRefusal(inspect(file), "unsupported", name);
});

test("the name comes through a worker too", async () => {
  await expectRefusal(decode(writeHeic(card())), "unsupported", /HEIC/);
});
