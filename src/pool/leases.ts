import type { Gate } from "../scheduler/gate.ts";

const RENEWAL_MS = 250;
const EXPIRY_MS = 3000;
const LONGEST_NAP_MS = 25;

/**
 * Waits for a turn that another request will give. In workerd, what follows that promise may run as the other
 * request, and can then do no I/O of its own. So it only sets a flag, which this request's own timer looks at:
 * the nearer the front of the line, the more often.
 */
export async function watchTurn(turn: Promise<void>, gate: Gate): Promise<void> {
  const number = gate.served + gate.waiting;
  let outcome: PromiseSettledResult<void> | undefined;
  Promise.allSettled([turn]).then((outcomes) => ([outcome] = outcomes));
  while (!outcome) {
    const nap = Math.max(1, Math.min(number - gate.served, gate.waiting, LONGEST_NAP_MS));
    await new Promise((resolve) => setTimeout(resolve, nap));
  }
  if (outcome.status === "rejected") throw outcome.reason;
}

/**
 * An edge runtime drops a cancelled request where it stands, without running its `finally`, and ends one that waits
 * on nothing of its own. So there each job renews a lease with its own timer, and frees what expired leases hold.
 */
export class Leases {
  readonly #renewed = new Map<() => void, number>();

  /** Returns the way to end the lease. */
  take(release: () => void): () => void {
    const renew = () => {
      const now = Date.now();
      this.#renewed.set(release, now);
      for (const [releaseOther, renewed] of this.#renewed) {
        if (now - renewed < EXPIRY_MS) continue;
        this.#renewed.delete(releaseOther);
        releaseOther();
      }
    };
    renew();
    const timer = setInterval(renew, RENEWAL_MS);
    return () => {
      clearInterval(timer);
      this.#renewed.delete(release);
    };
  }
}
