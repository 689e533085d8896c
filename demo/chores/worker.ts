import { expose } from "comlink";
import { resizeOnCanvas } from "./canvas.ts";
import { drawSample } from "./samples/draw.ts";
import { zip } from "./zip.ts";

const chores = { drawSample, resizeOnCanvas, zip };

export type Chores = typeof chores;

expose(chores);
