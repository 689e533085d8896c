/** How much smaller, or larger, a file has become. What is left is never rounded to nothing. */
export function Saving({ before, after }: { before: number; after: number }) {
  const percent = Math.max(Math.round((100 * after) / before), 1) - 100;
  const sign = percent > 0 ? "+" : percent < 0 ? "−" : "";
  return <span class={percent > 0 ? "saving grown" : "saving"}>{`${sign}${Math.abs(percent)}%`}</span>;
}
