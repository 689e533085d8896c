import fs from "node:fs";
import path from "node:path";

const root = path.resolve(import.meta.dirname, "../..");

/** The fenced blocks of a page such as `docs/running.md`. See examples.test.ts for their marks. */
export function blocksOf(page) {
  const text = fs.readFileSync(path.join(root, page), "utf8");
  return [...text.matchAll(/^( *)```(.*)\r?\n([\s\S]*?)^\1```/gm)].map(({ 2: info, 3: code, index }) => {
    const [language, ...marks] = info.trim().split(/\s+/);
    return {
      code,
      line: text.slice(0, index).split("\n").length,
      isScript: ["js", "javascript"].includes(language),
      browser: marks.includes("browser"),
      file: marks.find((mark) => mark.startsWith("file="))?.slice("file=".length),
    };
  });
}
