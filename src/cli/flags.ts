import { type Command, Option } from "commander";
import type { CompressOptions, Limits, Region, ResizeOptions } from "../index.ts";
import { amount, byteCount, format, limit, numberIn, region, words } from "./values.ts";

export interface Flags extends ResizeOptions, CompressOptions {
  crop?: Region;
  rotate?: number;
  flip?: string;
  grayscale?: boolean;
  sepia?: boolean;
  brightness?: number;
  contrast?: number;
  saturation?: number;
  vibrance?: number;
  blur?: number;
  sharpen?: boolean;
  tag?: boolean;
  pipeline?: string;
  printPipeline?: boolean;
  out?: string;
  force?: boolean;
  overwrite?: boolean;
  partial?: boolean;
  limit?: Partial<Limits>;
  workers?: number;
  json?: boolean;
  verbose?: boolean;
  quiet?: boolean;
}

const pixels = numberIn("px", "1024 or 1024px");
const count = numberIn("", "a number, such as 4");

export const limitOption = new Option("--limit <name=amount>", "such as memory=2gb or pixels=500m").argParser(limit);

export const addFlags = (command: Command): Command =>
  command
    .optionsGroup("Output:")
    .option("-o, --out <path>", 'a folder, one image\'s name, or "-" for standard output (default: out/)')
    .option("--force", "redo files that are up to date")
    .option("--overwrite", "replace files that pixmill did not write, but never an input")
    .option("--json", "print a line of JSON for each image")
    .addOption(new Option("-v, --verbose", "print each image's size, saving, tags and stage times").conflicts("json"))
    .option("--quiet", "print no progress, warnings or summary")

    .optionsGroup("Geometry, in this order:")
    .option("--crop <WxH+X+Y>", "keep this region", region)
    .option("--rotate <degrees>", "clockwise, by a multiple of 90", numberIn("deg", "90, 180 or -90"))
    .option("--flip <direction>", "horizontal or vertical")
    .option("-w, --width <pixels>", "resize to this width", pixels)
    .option("-H, --height <pixels>", "resize to this height", pixels)
    .option("--fit <fit>", "inside (the default), cover, contain, fill or outside")
    .option("--position <place>", "what cover keeps: center, top, top-left... or attention")
    .option("--kernel <kernel>", "lanczos3 (the default), mitchell, linear or nearest")
    .option("--enlarge", "let a small picture grow")
    .option("--background <colour>", "for contain's padding, and under transparency in a JPEG")

    .optionsGroup("Filters, in this order:")
    .option("--brightness <amount>", "1 changes nothing", amount)
    .option("--contrast <amount>", "1 changes nothing", amount)
    .option("--saturation <amount>", "1 changes nothing", amount)
    .option("--vibrance <amount>", "-1 to 1", amount)
    .option("--grayscale", "remove all colour")
    .option("--sepia", "tone it brown")
    .option("--blur <sigma>", "Gaussian, in pixels", numberIn("px", "2.5"))
    .option("--sharpen", "an unsharp mask")

    .optionsGroup("Compression:")
    .option("-f, --format <format>", "jpeg, png, webp, avif or jxl (default: as the input)", format)
    .option("-q, --quality <number>", "1 to 100 (default: 80)", numberIn("%", "80"))
    .option("--max-bytes <size>", "a limit for each file, such as 300kb", byteCount)
    .option("--effort <number>", "0 to 10: time traded for bytes (default: 4)", count)
    .option("--lossless", "lose nothing in encoding")
    .option("--palette", "quantise a PNG to 256 colours")
    .option("--progressive", "write a progressive JPEG")
    .option("--keep <metadata>", "any of copyright,date,camera,gps,profile", words)

    .optionsGroup("Other:")
    .option("--tag", "find tags and colours; alone, it writes no image")
    .option("-p, --pipeline <file>", "a saved pipeline, to run after the geometry and filters above")
    .option("--print-pipeline", "print the pipeline as JSON, and stop")
    .option("--partial", "take what is there of a damaged file")
    .addOption(limitOption)
    .option("--workers <count>", "how many images at once (default: one a core)", count);
