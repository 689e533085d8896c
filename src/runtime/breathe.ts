import { isEdge, server } from "./environment.ts";

const MS_BETWEEN_BREATHS = 12;
/** Edge clocks stand still during computation, so there the calls are counted. */
const CALLS_BETWEEN_BREATHS = 4;

let lastBreath = 0;
let calls = 0;

function nextTask(resolve: () => void): void {
  if (isEdge) setTimeout(resolve);
  else if (server) server.getBuiltinModule("node:timers").setImmediate(resolve);
  else {
    // Browsers delay nested timers by 4 ms, and by a second in a hidden tab. Messages they do not.
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(0);
  }
}

/** Yields to the event loop if this thread has not lately. Otherwise it costs one look at the clock. */
export function breathe(): Promise<void> | undefined {
  if (isEdge ? ++calls % CALLS_BETWEEN_BREATHS : performance.now() - lastBreath < MS_BETWEEN_BREATHS) return;
  return new Promise<void>(nextTask).then(() => {
    lastBreath = performance.now();
  });
}
