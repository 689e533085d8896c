// Serves the images of a folder. Run it with: node server.js FOLDER [PORT]
import fs from "node:fs";
import { join } from "node:path";
import { serve } from "@hono/node-server";
import { createHandler } from "pixmill/edge";

const [folder = "photos", port = 3000] = process.argv.slice(2);
const handler = createHandler({ source: (path) => fs.createReadStream(join(folder, path)) });

serve({ fetch: handler, hostname: "127.0.0.1", port: Number(port) }, (address) => {
  console.log(`Try http://127.0.0.1:${address.port}/photo.jpg?w=400&format=auto`);
});
