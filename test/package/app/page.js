import { mainJob } from "./job.js";
import { report } from "./report.js";

report(mainJob);
