import { useSignal } from "@preact/signals";
import { Download, LoaderCircle, Pause, Play, RotateCw, X } from "lucide-preact";
import { cancel, paused, runCancelled } from "../model/batch.ts";
import { downloadAll } from "../model/download.ts";
import { report } from "../model/notice.ts";
import { isBusy, pictures, totals } from "../model/pictures.ts";
import { IconButton } from "./controls.tsx";
import { Saving } from "./saving.tsx";
import { bytes } from "./text.ts";

function summary(): string {
  const { done, failed, cancelled } = totals.value;
  if (isBusy.value) return `${paused.value ? "Paused at " : ""}${done + failed} of ${pictures.value.length}`;
  const parts = Object.entries({ done, failed, cancelled }).filter(([, number]) => number > 0);
  return parts.map(([status, number]) => `${number} ${status}`).join(", ");
}

function DownloadAll() {
  const isPacking = useSignal(false);
  const { done, working } = totals.value;
  const isReady = done > 0 && !isPacking.value && (!isBusy.value || (paused.value && working === 0));

  async function onClick() {
    if (!isReady) return;
    isPacking.value = true;
    await downloadAll().catch(report);
    isPacking.value = false;
  }

  const which = isReady && done < pictures.value.length ? done : "all";
  return (
    <button type="button" class="button primary" aria-disabled={!isReady} onClick={onClick}>
      {isPacking.value ? <LoaderCircle size={16} class="spinner" /> : <Download size={16} />}
      Download {which} as a zip
    </button>
  );
}

export function BatchBar() {
  const { done, failed, cancelled, before, after } = totals.value;
  const busy = isBusy.value;
  return (
    <footer class="batch-bar">
      <div class="state">
        <p role="status" aria-busy={busy && !paused.value}>
          {summary()}
        </p>
        {busy && (
          <IconButton
            icon={paused.value ? Play : Pause}
            label={paused.value ? "Resume" : "Pause"}
            onClick={() => (paused.value = !paused.value)}
          />
        )}
        {(busy || cancelled > 0) && (
          <IconButton
            icon={busy ? X : RotateCw}
            label={busy ? "Cancel" : "Run the rest"}
            onClick={busy ? cancel : runCancelled}
          />
        )}
      </div>
      <progress aria-label="Progress" value={done + failed} max={pictures.value.length} />
      <p class="total">
        {done > 0 && (
          <>
            <span>
              {bytes(before)} → <b>{bytes(after)}</b>
            </span>
            <Saving before={before} after={after} />
          </>
        )}
      </p>
      <DownloadAll />
    </footer>
  );
}
