import { mainJob } from "./job.js";

globalThis.outcome = mainJob(await fetch("/photo.jpg"));
