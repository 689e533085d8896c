// One job, from a file to a file, by pixmill and by what pages use today. Each loads its library when it is called.
const QUALITY = 80;

function fitted({ width, height }, side = Infinity) {
  const scale = Math.min(side / Math.max(width, height), 1);
  return { width: Math.round(width * scale), height: Math.round(height * scale) };
}

const encode = (canvas, format) => canvas.convertToBlob({ type: `image/${format}`, quality: QUALITY / 100 });
const jsquash = async (path) => (await import(`/node_modules/@jsquash/${path}.js`)).default;

export const RIVALS = {
  async pixmill({ side, format }) {
    const { pipeline } = await import("../../dist/index.js");
    const resized = side ? pipeline().resize({ width: side, height: side }) : pipeline();
    const steps = resized.compress(format === "png" ? { format } : { format, quality: QUALITY });
    return async (file) => (await steps.run(file)).bytes;
  },

  async canvas({ side, format }) {
    return async (file) => {
      const bitmap = await createImageBitmap(file);
      const { width, height } = fitted(bitmap, side);
      const canvas = new OffscreenCanvas(width, height);
      const context = canvas.getContext("2d");
      context.imageSmoothingQuality = "high";
      context.drawImage(bitmap, 0, 0, width, height);
      bitmap.close();
      return encode(canvas, format);
    };
  },

  async pica({ side, format }) {
    const resizer = (await import("/node_modules/pica/dist/pica.min.mjs")).default();
    return async (file) => {
      const bitmap = await createImageBitmap(file);
      const { width, height } = fitted(bitmap, side);
      const canvas = await resizer.resize(bitmap, new OffscreenCanvas(width, height), { filter: "lanczos3" });
      bitmap.close();
      return encode(canvas, format);
    };
  },

  async jSquash({ from, side, format }) {
    const [decode, resize, compress] = await Promise.all(
      [`${from}/decode`, "resize/index", `${format}/encode`].map(jsquash),
    );
    return async (file) => {
      const pixels = await decode(await file.arrayBuffer(), { preserveOrientation: true });
      const small = side ? await resize(pixels, { ...fitted(pixels, side), linearRGB: false }) : pixels;
      return compress(small, { quality: QUALITY });
    };
  },
};
