import { heic } from "../../dist/codecs-heic.js";
import { serve } from "../../dist/worker.js";
import { sluggish, toy } from "./own-codec.js";

serve({ codecs: [toy, sluggish, heic] });
