// Each scene is 1500 by 1000 units, but for the dunes, which stand upright, and the dahlia, which is square.
import { type Brush, faded, spread } from "./brush.ts";

/** Ranges from far to near, each fading into the haze at its foot. */
function ranges(brush: Brush, top: number, floor: number, relief: number, colors: [string, string][]): void {
  for (const [i, pair] of colors.entries()) {
    const level = top + ((floor - top) * i) / colors.length;
    const height = relief * (1 - (0.7 * i) / colors.length);
    brush.land(brush.ridge(level, height, 300), brush.gradient(level - height, level + 130, pair), floor);
  }
}

function clouds(brush: Brush, top: number, bottom: number, color: string): void {
  for (let bank = 0; bank < 9; bank++) {
    const [x, y] = [brush.random(0, brush.width), brush.random(top, bottom)];
    for (let wisp = 0; wisp < 12; wisp++) {
      const [dx, dy] = [brush.random(-170, 170), brush.random(-16, 16)];
      brush.glow(x + dx, y + dy, brush.random(70, 200), color, 0.3, brush.random(10, 22));
    }
  }
}

export function lake(brush: Brush): void {
  const shore = 640;
  brush.wash(0, shore, ["#2b2f77", "#6a4a9c", "#d9689a", "#ff9e72", "#ffd48f", "#ffe6b0"]);
  brush.stars(260, 230);
  clouds(brush, 90, 360, "#ffc0a0");
  brush.glow(930, 370, 430, "#ffe9b3", 0.85);
  brush.disc(930, 370, 46, "#fffbe8");
  ranges(brush, 440, shore, 85, [
    ["#b9679f", "#f6a58f"],
    ["#864d98", "#d9809a"],
    ["#55397f", "#9c5d96"],
    ["#30275f", "#5a3f7e"],
  ]);
  const bank = (x: number) => Math.max(1 - x / 560, (x - 1120) / 460, 0);
  const ground = (x: number) => shore - 26 * bank(x);
  brush.land(ground, "#17153a", shore);
  brush.forest(ground, "#17153a", (x) => 250 * bank(x));
  brush.reflect(shore, ["#2b2f7722", "#191b52aa"]);
}

function balloon(brush: Brush, x: number, y: number, size: number, colors: string[]): void {
  const { context } = brush;
  const envelope = (reach: number, fill: string | CanvasGradient) => {
    context.beginPath();
    context.moveTo(0, -1);
    for (const side of [reach, -reach]) {
      context.moveTo(0, -1);
      context.bezierCurveTo(0.62 * side, -1, side, -0.55, side, -0.05);
      context.bezierCurveTo(side, 0.5, 0.42 * side, 0.85, 0.2 * side, 1.25);
      context.lineTo(0, 1.25);
    }
    context.fillStyle = fill;
    context.fill();
  };
  context.save();
  context.transform(size, 0, 0, size, x, y);
  for (const [i, reach] of [1, 0.92, 0.72, 0.46, 0.16].entries()) envelope(reach, colors[i % colors.length]);
  envelope(1, spread(context.createRadialGradient(-0.4, -0.4, 0, -0.2, -0.2, 1.6), ["#fff6", "#fff0", "#2038"]));
  context.fillStyle = "#5b3a29";
  for (const left of [-0.12, 0.105]) context.fillRect(left, 1.25, 0.015, 0.2);
  context.fillRect(-0.13, 1.43, 0.26, 0.19);
  context.restore();
}

export function balloons(brush: Brush): void {
  brush.wash(0, 1000, ["#2f86d6", "#6db7ec", "#c4e4f5", "#fff0d4", "#fff0d4"]);
  brush.glow(220, 640, 520, "#fff7dc");
  clouds(brush, 160, 600, "#ffffff");
  ranges(brush, 740, 1000, 60, [
    ["#93b6d6", "#e2e8e2"],
    ["#6a9cb8", "#bcd6cf"],
    ["#458a86", "#93c2a4"],
    ["#27684f", "#4d9562"],
  ]);
  balloon(brush, 1300, 560, 26, ["#8e6bd8", "#fff3e0"]);
  balloon(brush, 620, 600, 34, ["#f58a3c", "#fff3e0"]);
  balloon(brush, 380, 330, 78, ["#12a594", "#fff3e0"]);
  balloon(brush, 930, 320, 175, ["#e5384f", "#ffc53d", "#f76b15", "#fff3e0"]);
}

export function aurora(brush: Brush): void {
  const { context } = brush;
  const shore = 760;
  brush.wash(0, shore, ["#050a24", "#0a1c45", "#0d4160", "#1c7478"]);
  brush.stars(1500, 900);
  context.globalCompositeOperation = "lighter";
  for (const level of [330, 470]) {
    const hem = brush.ridge(level, 150, 420, 0.25);
    const rays = brush.ridge(0.5, 0.22, 130, 0.72);
    for (let x = 0; x < brush.width; x++) {
      const strength = Math.min(Math.max(rays(x), 0.05), 1);
      const top = hem(x) - 170 - 260 * strength;
      const colors = ["#7a3cff00", "#7a3cff22", "#2bb5c833", "#22e6a055", faded("#4dffa6", strength), "#4dffa600"];
      context.fillStyle = brush.gradient(top, hem(x) + 50, colors);
      context.fillRect(x, top, 1, hem(x) + 50 - top);
    }
  }
  context.globalCompositeOperation = "source-over";
  ranges(brush, 640, shore, 90, [
    ["#1d4468", "#123a52"],
    ["#08162e", "#0a2238"],
  ]);
  brush.reflect(shore, ["#050a2444", "#050a24bb"]);
}

export function dunes(brush: Brush): void {
  brush.wash(0, 820, ["#17698f", "#58a9b8", "#c9dcc8", "#ffe2b0"]);
  brush.glow(690, 300, 260, "#fff6dc", 0.6);
  brush.disc(690, 300, 58, "#fffaf0");
  const sands = ["#f7c992", "#f3b273", "#ee9a55", "#e5813f", "#d9692f", "#c65324"];
  const shades = ["#e0a07e", "#d1835f", "#b96345", "#9c4835", "#7f332b", "#5f2222"];
  for (const [i, sand] of sands.entries()) {
    const level = 700 + 45 * i + 17 * i * i;
    const drift = brush.ridge(0, 25, 300, 0.15);
    const crest = (x: number) => level + (35 + 16 * i) * Math.sin(x / (150 + 30 * i) + 2.4 * i) + drift(x);
    brush.land(crest, brush.gradient(level - 80, level + 130 + 40 * i, [sand, shades[i]]));
    const ripple = brush.ridge(0, 2 + i, 60, 0.3);
    brush.context.strokeStyle = faded(shades[i], 0.28);
    brush.context.lineWidth = 0.5 + i * 0.35;
    for (let line = 1; line < 26; line++) {
      brush.context.beginPath();
      for (let x = 0; x <= brush.width; x += 5) {
        brush.context.lineTo(x, crest(x) + line * (4 + 2 * i) + ripple(x + 23 * line));
      }
      brush.context.stroke();
    }
  }
}

export function forest(brush: Brush): void {
  brush.wash(0, 1000, ["#cfe6df", "#f8f1d8", "#e6eed8", "#e6eed8"]);
  brush.glow(430, 230, 520, "#fffbe6");
  const greens = ["#b3d0c2", "#8dbaa9", "#619c8c", "#3c7c6e", "#215a52", "#0e3634"];
  for (const [i, green] of greens.entries()) {
    const level = 370 + 75 * i + 9 * i * i;
    const hill = brush.ridge(level, 75, 480, 0.3);
    const fill = brush.gradient(level - 40, level + 220, [green, greens[i - 2] ?? "#eef3de"]);
    brush.land(hill, fill);
    brush.forest(hill, fill, () => 20 * 1.55 ** i);
  }
}

export function lights(brush: Brush): void {
  const colors = ["#ff9f43", "#ffcf6b", "#ff5d8f", "#ff7847", "#4cc9f0", "#b388ff"];
  brush.wash(0, 1000, ["#0d0b26", "#2a1240", "#4a1838", "#150a20"]);
  brush.context.globalCompositeOperation = "lighter";
  for (let i = 0; i < 170; i++) {
    const x = brush.random(0, brush.width);
    const y = 720 - x / 4 + brush.random(-190, 190) + brush.random(-190, 190);
    const radius = 12 + 80 * brush.random() ** 3;
    const color = colors[i % colors.length];
    const strength = brush.random(0.08, 0.42);
    const lens = brush.context.createRadialGradient(x, y, radius * 0.8, x, y, radius);
    brush.disc(x, y, radius, spread(lens, [faded(color, strength), faded(color, strength * 1.2), faded(color, 0)]));
  }
}

/** Petals a golden angle apart, on a transparent ground. */
export function dahlia(brush: Brush): void {
  const { context } = brush;
  const petals = 210;
  context.translate(brush.width / 2, brush.height / 2);
  for (let petal = petals; petal > 0; petal--) {
    const age = petal / petals;
    const length = 470 * age ** 0.72 + 8;
    const girth = 14 + length / 4.4;
    const hue = 40 - 70 * age ** 0.6;
    const shades = [25, 30, 46, 64, 86].map((lightness) => `hsl(${hue} 88% ${lightness}%)`);
    context.rotate(Math.PI * (3 - Math.sqrt(5)));
    context.fillStyle = brush.gradient(0, length, shades);
    context.beginPath();
    context.moveTo(0, 0);
    context.bezierCurveTo(girth / 2, length * 0.4, girth, length * 0.78, 0, length);
    context.bezierCurveTo(-girth, length * 0.78, -girth / 2, length * 0.4, 0, 0);
    context.fill();
  }
}
