// Serves the images of an R2 bucket. Run it with: npx wrangler dev
import { createHandler } from "pixmill/edge";

export default {
  fetch: createHandler({ source: (path, { env }) => env.IMAGES.get(path.slice(1)) }),
};
