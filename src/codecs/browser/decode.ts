import { PixmillError } from "../../errors/pixmill-error.ts";
import type { Pixels, Size } from "../../image/shape.ts";

/** Safari limits a canvas's area, so the picture goes through a small one. */
const CANVAS_ROWS = 256;

/** Has the browser decode a file, upright and in sRGB. */
export async function decodeInBrowser(bytes: Uint8Array, type: string, size: Size, refusal: string): Promise<Pixels> {
  const { width, height } = size;
  let bitmap: ImageBitmap | undefined;
  try {
    bitmap = await createImageBitmap(new Blob([bytes as BlobPart], { type }));
    if (bitmap.width !== width || bitmap.height !== height) throw new Error("Its size is not the header's.");
    const canvas = new OffscreenCanvas(width, CANVAS_ROWS);
    const context = canvas.getContext("2d", { willReadFrequently: true }) as OffscreenCanvasRenderingContext2D;
    const data = new Uint8Array(width * height * 4);
    context.globalCompositeOperation = "copy";
    for (let top = 0; top < height; top += CANVAS_ROWS) {
      context.drawImage(bitmap, 0, -top);
      data.set(context.getImageData(0, 0, width, Math.min(CANVAS_ROWS, height - top)).data, top * width * 4);
    }
    return { data, width, height };
  } catch (cause) {
    throw new PixmillError("unsupported", refusal, { cause });
  } finally {
    bitmap?.close();
  }
}
