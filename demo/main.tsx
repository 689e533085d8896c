import { render } from "preact";
import { keepBatchRunning } from "./model/batch.ts";
import { acceptDropsAndPastes } from "./model/intake.ts";
import { keepPreviewFresh } from "./model/preview.ts";
import { App } from "./ui/app.tsx";

acceptDropsAndPastes();
keepPreviewFresh();
keepBatchRunning();
render(<App />, document.getElementById("app") as HTMLElement);

// Browsers give service workers only to pages on HTTPS or localhost.
if (import.meta.env.PROD) navigator.serviceWorker?.register("./service-worker.js");
