import { useState } from "preact/hooks";
import { CodePanel } from "./code-panel.tsx";
import { Choice } from "./controls.tsx";
import { RacePanel } from "./race-panel.tsx";
import { Timeline } from "./timeline.tsx";

const TITLES = { timeline: "Timeline", code: "Code", race: "Against canvas" };
const PANELS = { timeline: Timeline, code: CodePanel, race: RacePanel };

export function Drawer() {
  const [open, setOpen] = useState<keyof typeof PANELS>("timeline");
  const Panel = PANELS[open];
  return (
    <section class="drawer card" aria-label="Behind the scenes">
      <Choice label="Panel" options={TITLES} value={open} onChange={(panel) => setOpen(panel)} />
      <Panel />
    </section>
  );
}
