// What the workers of bench/redis.js do.
import { pipeline } from "../../dist/index.js";

export default function register(engine) {
  engine.register("nothing", () => {});
  engine.register("web", pipeline().resize({ width: 1600, height: 1600 }).compress({ format: "jpeg" }));
}
