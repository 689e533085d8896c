import { useEffect, useRef, useState } from "preact/hooks";
import { clear, pictures, remove, selected } from "../model/pictures.ts";
import { useSize } from "./hooks.ts";
import { PictureRow, ROW_HEIGHT, rowId } from "./picture-row.tsx";
import { count } from "./text.ts";

const STEPS: Record<string, number> = {
  ArrowUp: -1,
  ArrowDown: 1,
  PageUp: -8,
  PageDown: 8,
  Home: -Infinity,
  End: Infinity,
};
const SPARE_ROWS = 2;

/** Only the rows in view exist, so a thousand pictures cost the page no more than ten. */
export function PictureList() {
  const list = useRef<HTMLDivElement>(null);
  const { height } = useSize(list);
  const [topRow, setTopRow] = useState(0);
  const all = pictures.value;
  const chosen = selected.value;
  const index = chosen ? all.indexOf(chosen) : 0;

  useEffect(() => {
    if (!list.current || !height) return;
    const top = index * ROW_HEIGHT;
    list.current.scrollTop = Math.min(Math.max(list.current.scrollTop, top + ROW_HEIGHT - height), top);
  }, [index, height]);

  // The button that brought the first pictures is gone, and the focus would be lost with it.
  useEffect(() => list.current?.focus({ preventScroll: true }), []);

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Delete" && chosen) remove(chosen);
    if (!(event.key in STEPS)) return;
    event.preventDefault();
    selected.value = all[Math.min(Math.max(index + STEPS[event.key], 0), all.length - 1)];
  }

  const first = Math.max(topRow - SPARE_ROWS, 0);
  const inView = height ? all.slice(first, topRow + Math.ceil(height / ROW_HEIGHT) + SPARE_ROWS) : [];
  return (
    <>
      <header>
        <h2>{count(all.length, "image")}</h2>
        <button type="button" class="link" onClick={clear}>
          Clear
        </button>
      </header>
      <div
        ref={list}
        class="list"
        role="listbox"
        aria-label="Images"
        aria-activedescendant={chosen && rowId(chosen)}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onScroll={(event) => setTopRow(Math.floor(event.currentTarget.scrollTop / ROW_HEIGHT))}
      >
        <div style={{ height: `${all.length * ROW_HEIGHT}px` }}>
          {inView.map((picture, i) => (
            <PictureRow key={picture.id} picture={picture} index={first + i} total={all.length} />
          ))}
        </div>
      </div>
    </>
  );
}
