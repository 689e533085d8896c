import { useEffect, useRef } from "preact/hooks";
import { batchWorkers } from "../model/pools.ts";
import { busyTime, spans } from "../model/spans.ts";
import { useSize } from "./hooks.ts";
import { count, duration } from "./text.ts";
import { drawTimeline } from "./timeline-chart.ts";

export function Timeline() {
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(canvas);
  const all = spans.value;

  useEffect(() => {
    const isLive = all.some(({ end }) => end === Infinity);
    const glides = isLive && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    const theme = matchMedia("(prefers-color-scheme: dark)");
    let frame = 0;
    function draw() {
      if (canvas.current) drawTimeline(canvas.current, size, all, batchWorkers);
      if (glides) frame = requestAnimationFrame(draw);
    }
    frame = requestAnimationFrame(draw);
    if (!glides) theme.addEventListener("change", draw);
    return () => {
      cancelAnimationFrame(frame);
      theme.removeEventListener("change", draw);
    };
  }, [all, size]);

  const finished = all.filter(({ picture }) => picture.status.peek().is === "done").length;
  const time = duration(busyTime(all, performance.now()));
  return (
    <>
      <p class="aside tally">
        {finished > 0 &&
          `${count(finished, "image")} in ${time} on ${count(Math.min(batchWorkers, all.length), "worker")}`}
      </p>
      <div class="panel timeline">
        <canvas ref={canvas} role="img" aria-label="When each image was on a worker" />
      </div>
    </>
  );
}
