import fs from "node:fs/promises";
import path from "node:path";
import { pipeline } from "pixmill";

export default function register(engine) {
  engine.register(
    "thumbnail",
    pipeline().resize({ width: 300, height: 300, fit: "cover" }).compress({ format: "jpeg" }),
  );
  engine.register("large", pipeline().resize({ width: 1600, height: 1600 }).compress({ format: "jpeg" }));

  // It fails until the folder exists, which gives an error to replay.
  engine.register("publish", async ({ fields, key }) => {
    const published = [];
    for (const name of ["thumbnail", "large"]) {
      // Named by the key, so a call that is delivered twice writes the same files.
      const file = path.join("published", `${key}-${name}.jpg`);
      await fs.writeFile(file, (await engine.blobs.get(fields[name])).stream());
      published.push(file);
    }
    return { published };
  });
}
