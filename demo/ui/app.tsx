import { computed } from "@preact/signals";
import { ImagePlus, ShieldCheck, X } from "lucide-preact";
import icon from "../icon.svg";
import { isDragging } from "../model/intake.ts";
import { notice } from "../model/notice.ts";
import { pictures } from "../model/pictures.ts";
import { BatchBar } from "./batch-bar.tsx";
import { IconButton } from "./controls.tsx";
import { Details } from "./details.tsx";
import { Drawer } from "./drawer.tsx";
import { Pickers } from "./pickers.tsx";
import { PictureList } from "./picture-list.tsx";
import { SettingsPanel } from "./settings-panel.tsx";
import { Viewer } from "./viewer.tsx";
import { Welcome } from "./welcome.tsx";

const isEmpty = computed(() => pictures.value.length === 0);

function Workspace() {
  return (
    <main class="workspace">
      <h1 class="unseen">Your images</h1>
      <section class="pictures card" aria-label="Batch">
        <PictureList />
        <BatchBar />
      </section>
      <Viewer />
      <Details />
      <SettingsPanel />
      <Drawer />
    </main>
  );
}

function Overlays() {
  return (
    <>
      <div class="notice" role="alert">
        {notice.value && (
          <p>
            {notice}
            <IconButton icon={X} label="Dismiss" onClick={() => (notice.value = "")} />
          </p>
        )}
      </div>
      {isDragging.value && (
        <div class="drop-target">
          <ImagePlus size={40} />
          Drop to add
        </div>
      )}
    </>
  );
}

export function App() {
  return (
    <>
      <header class="masthead">
        <span class="brand">
          <img src={icon} alt="" width={22} height={22} />
          pixmill
        </span>
        <span class="promise">
          <ShieldCheck size={16} /> Nothing leaves this page
        </span>
        {!isEmpty.value && <Pickers />}
      </header>
      {isEmpty.value ? <Welcome /> : <Workspace />}
      <Overlays />
    </>
  );
}
