import { PixmillError, serve } from "../../dist/worker.js";
import { stagesWith } from "./stages.js";

// A worker may take its time, as one that loads a model does.
await new Promise((resolve) => setTimeout(resolve, 20));
serve({ stages: stagesWith(PixmillError) });
