// What the workers of the command's tests do. Each call prints a line.
import fs from "node:fs";
import { setTimeout } from "node:timers/promises";
import { pipeline } from "pixmill";

export default async function register(engine) {
  engine.register("thumbnail", pipeline().resize({ width: 32 }).compress({ format: "webp" }));
  await setTimeout(300);
  engine.register("count", ({ key, fields }) => {
    fs.writeSync(1, `${key}\n`);
    return { count: fields.count + 1 };
  });
  engine.register("await file", async ({ key, fields }) => {
    fs.writeSync(1, `${key}\n`);
    while (!fs.existsSync(fields.file)) await setTimeout(20);
    return { pid: process.pid };
  });
  engine.register("die", () => process.kill(process.pid, "SIGKILL"));
}
