// The main job, as every runtime runs it.
import { pipeline } from "pixmill";

const web = pipeline().resize({ width: 1024 }).vibrance(0.3).compress().tag();

export async function mainJob(input, options) {
  const { bytes, format, width, height, tags, warnings } = await web.run(input, options);
  const digest = [...new Uint8Array(await crypto.subtle.digest("SHA-256", bytes))].join();
  return { digest, format, width, height, tags, warnings };
}
