import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { chart } from "../bench/support/chart.js";
import { race } from "../bench/support/race.js";
import { Report } from "../bench/support/report.js";

beforeEach(() => {
  for (const method of ["log", "error"]) vi.spyOn(console, method).mockImplementation(() => {});
});

afterEach(() => vi.restoreAllMocks());

const fail = () => Promise.reject(new Error("No."));
const timed = (pixmill, sharp) => () => ({ pixmill: { ms: pixmill }, sharp: { ms: sharp } });

function reportBesideSharp() {
  const report = new Report("suite", /./, "no pictures");
  report.raceTable("job", ["sharp"]);
  return report;
}

test("a row that fails is shown, and the next is still measured", async () => {
  const report = reportBesideSharp();
  await report.race("broken", () => race({ pixmill: fail, sharp() {} }, 0));
  await report.race("alone", () => race({ pixmill() {}, sharp: fail }, 0));
  expect(report.failures).toBe(1);
  expect(report.lines.at(-2)).toMatch(/^\| broken \| \*\*failed\*\* \|/);
  expect(report.lines.at(-1)).toMatch(/^\| alone \| .+s \| fails \|/);
});

test("losses and missed targets are marked, in the table and in the chart", async () => {
  const report = reportBesideSharp();
  await report.race("won", timed(10, 30), { target: 2 });
  await report.race("short", timed(10, 15), { target: 2 });
  await report.race("lost <badly>", timed(20, 10));
  report.finish();
  const page = report.lines.join("\n");
  expect(page).toContain("the fastest in 2 of 3 rows. It loses these:\n\n- lost <badly>: 0.50x sharp");
  expect(page).toContain("| won | 10.0 ms | 30.0 ms, 3.00x |");
  expect(page).toContain("| **15.0 ms, 1.50x < 2x** |");
  expect(page).toContain("| **10.0 ms, 0.50x loss** |");

  const svg = chart("title", report.races, "sharp");
  const barColors = [...svg.matchAll(/height="16" fill="(#\w+)"/g)].map(([, color]) => color);
  expect(new Set(barColors).size).toBe(3);
  expect(svg).toContain("lost &lt;badly>");
});
