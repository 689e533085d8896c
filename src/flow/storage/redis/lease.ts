import { setBackgroundTimeout } from "../../../runtime/environment.ts";
import type { Release } from "../storage.ts";
import { type Link, script } from "./link.ts";

/** Takes the lease, or renews it. A duration of 0 ends it. */
const HOLD = script<0 | 1>(
  "pixmillHold",
  1,
  `local lease, holder, duration = KEYS[1], ARGV[1], ARGV[2]
  if (redis.call("GET", lease) or holder) ~= holder then return 0 end
  -- A full Redis still takes a script that starts by deleting, and must be leased to be pruned.
  redis.call("DEL", lease)
  if duration ~= "0" then redis.call("SET", lease, holder, "PX", duration) end
  return 1`,
);

/** A lease that is renewed until it is released, and so outlasts its holder by `duration` at most. */
export async function takeLease(link: Link, name: string, duration: number): Promise<Release | undefined> {
  const holder = crypto.randomUUID();
  const hold = (ms: number) => link.use((redis) => HOLD(redis, link.key(`lease:${name}`), holder, ms));
  if (!(await hold(duration))) return undefined;
  let stopRenewing = setBackgroundTimeout(renew, duration / 3);
  function renew(): void {
    stopRenewing = setBackgroundTimeout(renew, duration / 3);
    hold(duration).catch(() => {});
  }
  return async () => {
    stopRenewing();
    await hold(0);
  };
}
