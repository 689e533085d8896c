// Node's modules are reached through `getBuiltinModule`, so that no bundler sees an import of one.
const { navigator, process } = globalThis as Partial<typeof globalThis>;

/** Cloudflare; Vercel and Supabase; Netlify. */
export const isEdge =
  navigator?.userAgent === "Cloudflare-Workers" || "EdgeRuntime" in globalThis || "Netlify" in globalThis;

export const isDeno = "Deno" in globalThis;

/** The `process` of Node, Deno or Bun. */
export const server = !isEdge && process?.getBuiltinModule ? process : undefined;

export function countCores(): number {
  return server?.getBuiltinModule("node:os").availableParallelism() ?? navigator?.hardwareConcurrency ?? 1;
}

/** A timer that does not keep the process alive. Returns the way to cancel it. */
export function setBackgroundTimeout(action: () => void, ms: number): () => void {
  const timers = server?.getBuiltinModule("node:timers") ?? globalThis;
  const timer = timers.setTimeout(action, ms);
  timer.unref?.();
  return () => timers.clearTimeout(timer);
}
