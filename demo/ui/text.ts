// Numbers and names as the page writes them.

const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export function bytes(count: number): string {
  if (count < 1000) return `${count} B`;
  if (count < 999_500) return `${threeDigits.format(count / 1e3)} kB`;
  return count < 999.5e6 ? `${threeDigits.format(count / 1e6)} MB` : `${threeDigits.format(count / 1e9)} GB`;
}

export const duration = (ms: number) => (ms < 999.5 ? `${Math.round(ms)} ms` : `${threeDigits.format(ms / 1000)} s`);

export const count = (number: number, noun: string) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export const dimensions = ({ width, height }: { width: number; height: number }) => `${width} × ${height}`;

const FORMAT_NAMES: Record<string, string> = { webp: "WebP", jxl: "JPEG XL" };

export const formatName = (format: string) => FORMAT_NAMES[format] ?? format.toUpperCase();

/** The library's advice on options, packages and downloads is for programmers. A visitor can act on none of it. */
export const forVisitors = (message: string) =>
  message.replace(/ (Pass \{|Raise limits|Install it with|If it was downloaded).*/, "");
