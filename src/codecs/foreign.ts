// Names the files that no built-in codec reads, and says what to do with each.
// biome-ignore-all lint/suspicious/noControlCharactersInRegex: signatures are made of them
import { PixmillError } from "../errors/pixmill-error.ts";
import { dataView } from "../image/bytes.ts";

export interface Foreign {
  /** Set for a format that a plug-in or a browser may read. */
  readonly format?: string;
  readonly what: string;
  readonly advice: string;
}

/** Enough for a licence in a comment before an SVG's first tag. */
const HEAD_BYTES = 16_384;
const CONVERT = "Convert it to JPEG, PNG or WebP first.";
const CHECK_SOURCE = "If it was downloaded, it may be the server's error: check the URL and its credentials.";

function adviseCodec(format: string): string {
  return `Add the ${format} codec: import { ${format} } from "pixmill/codecs/${format}", and pass { pool: createPool({ codecs: [${format}] }) }.`;
}

const plugIn = (format: string, what: string): Foreign => ({ format, what, advice: adviseCodec(format) });
const RAW = { what: "a camera raw file", advice: "Develop it, and export it as JPEG." };

/** Each is tried on the first bytes, one character a byte. The first that matches counts. */
const SIGNATURES: [RegExp, Foreign][] = [
  [/^\xff\n|^\0\0\0\fJXL /, plugIn("jxl", "a JPEG XL file")],
  [/^(II\*\0.{4}CR|IIR[OS]|MMOR|IIU\0|II.{4}HEAPCCDR|FUJIFILMCCD|FOVb|\0MRM|.{4}ftypcrx )/s, RAW],
  // The other raw formats are TIFFs with a sensor's photometric tag (32803 or 34892), or DNG's or Sony's own (50706, 50740).
  [/^II\*\0.*(\x06\x01\x03\0\x01\0\0\0(#\x80|L\x88)|[\x124]\xc6\x01\0\x04\0\0\0)/s, RAW],
  [/^MM\0\*.*(\x01\x06\0\x03\0\0\0\x01(\x80#|\x88L)|\xc6[\x124]\0\x01\0\0\0\x04)/s, RAW],
  [/^(II[*+]\0|MM\0[*+])/, { format: "tiff", what: "a TIFF file", advice: CONVERT }],
  [/^BM.{12}[\f\x10(48@l|]\0\0\0/s, { format: "bmp", what: "a BMP file", advice: CONVERT }],
  [/^\0\0\x01\0[^\0]\0/, { what: "an ICO file", advice: CONVERT }],
  [/^8BPS/, { what: "a Photoshop file", advice: CONVERT }],
  [/^\0\0\0\fjP {2}|^\xffO\xffQ/, { what: "a JPEG 2000 file", advice: CONVERT }],
  [/^.{4}ftypM4A /s, { what: "a sound file", advice: "Choose an image." }],
  [
    /^(\0.{3}(ftyp|moov|wide)|.{4}mdat|\x1aE\xdf\xa3|RIFF.{4}AVI |FLV\x01|\0\0\x01\xba)/s,
    { what: "a video", advice: "Take a frame from it, and pass that." },
  ],
  [/^PK\x03\x04/, { what: "a ZIP archive, or a document that is one", advice: "Take the images out of it." }],
  [/^\x1f\x8b/, { what: "a gzip file", advice: "Decompress it first." }],
];

/** Each is tried on the text after any XML prolog and comments. */
const TEXTS: [RegExp, Foreign][] = [
  [/^%PDF-/, { what: "a PDF", advice: "Render its pages to images first." }],
  [/^<(!doctype\s+|\w+:)?svg\b/i, { what: "an SVG drawing", advice: "Render it to PNG first, or use it as it is." }],
  [
    /^<(!doctype\s+)?(html|head|body|title|meta|script|style|link|div|center|h\d|br|p|pre|a|b)[\s/>]/i,
    { what: "an HTML page, not an image", advice: CHECK_SOURCE },
  ],
  [/^<[a-z!]/i, { what: "an XML document, not an image", advice: CHECK_SOURCE }],
  [/^(\{\s*["}]|\[\s*["{[\]\d])/, { what: "JSON, not an image", advice: CHECK_SOURCE }],
  [/^(data:|\/9j\/|iVBORw0|R0lGOD|UklGR)/, { what: "base64 text or a data URL", advice: "Decode it to bytes first." }],
  [/^version https:\/\/git-lfs/, { what: "a Git LFS pointer", advice: "Fetch the image with: git lfs pull" }],
  [/^[^\0-\b\ufffd]+.?$/, { what: "text, not an image", advice: CHECK_SOURCE }],
];

/** The brands in a file's `ftyp` box, the major one first. */
function brandsOf(bytes: Uint8Array, head: string): string[] {
  return head.startsWith("ftyp", 4) ? (head.slice(8, dataView(bytes).getUint32(0)).match(/.{4}/gs) ?? []) : [];
}

function textOf(head: Uint8Array): string {
  const encoding = { 65534: "utf-16le", 65279: "utf-16be" }[head[0] * 256 + head[1]];
  return new TextDecoder(encoding).decode(head).replace(/^(\s+|<\?.*?\?>|<!--.*?-->)*/s, "");
}

export function identify(bytes: Uint8Array): Foreign {
  const start = bytes.subarray(0, HEAD_BYTES);
  const head = String.fromCharCode(...start);
  const brands = brandsOf(bytes, head);
  if (brands.some((brand) => /avi[fs]/.test(brand))) return plugIn("avif", "an AVIF file");
  if (brands.some((brand) => /he[iv][cxms]|m[is]f1/.test(brand))) return plugIn("heic", "a HEIC file");
  const known = SIGNATURES.find(([signature]) => signature.test(head));
  if (known) return known[1];
  const text = textOf(start);
  const advice = "It reads JPEG, PNG, GIF and WebP, and others through plug-in codecs.";
  const unknown = { what: bytes.length ? "not an image in a format that pixmill knows" : "an empty file", advice };
  return TEXTS.find(([opening]) => opening.test(text))?.[1] ?? unknown;
}

export function refuseForeign(bytes: Uint8Array): never {
  const { what, advice } = identify(bytes);
  throw new PixmillError("unsupported", `This is ${what}. ${advice}`);
}
