import { PixmillError, serve } from "pixmill/worker";
import { stagesWith } from "./stages.js";

serve({ stages: stagesWith(PixmillError) });
