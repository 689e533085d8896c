const RENEWAL_MS = 250;
const EXPIRY_MS = 3000;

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
