// The job as a page would do it with no library.

export interface CanvasJob {
  width: number;
  height: number;
  type: string;
  /** 1 to 100. */
  quality?: number;
}

export async function resizeOnCanvas(file: File, { width, height, type, quality }: CanvasJob): Promise<Blob> {
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error("This browser's canvas cannot read this file, so there is nothing to compare with.");
  });
  const canvas = new OffscreenCanvas(width, height);
  const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  // The default smoothing skips pixels, and its jagged result would not be the same job.
  context.imageSmoothingQuality = "high";
  const scale = Math.max(width / bitmap.width, height / bitmap.height);
  const [drawnWidth, drawnHeight] = [bitmap.width * scale, bitmap.height * scale];
  context.drawImage(bitmap, (width - drawnWidth) / 2, (height - drawnHeight) / 2, drawnWidth, drawnHeight);
  bitmap.close();
  const blob = await canvas.convertToBlob({ type, quality: quality && quality / 100 });
  // A canvas that lacks an encoder writes PNG instead, and says nothing.
  if (blob.type !== type) throw new Error(`This browser's canvas cannot write ${type}. Choose JPEG to compare.`);
  return blob;
}
