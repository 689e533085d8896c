// Runs in Redis: a hash and a list for each, and sorted sets to list them by. docs/scaling.md describes the keys.
import { type Change, matches, type RunQuery, type RunSummary, type Storage } from "../storage.ts";
import { type Link, script } from "./link.ts";

const LIST_PAGE = 500;

// Each entry of a log starts with its time. A Redis that lost its last commits in a crash may be given others with the
// same revisions, and the time tells a reader whose copy is of the lost ones.
const CHANGES = script<[summary: string, entries: string[]] | null>(
  "pixmillChanges",
  2,
  `local run, log, since, sinceTime = KEYS[1], KEYS[2], tonumber(ARGV[1]), ARGV[2]
  local summary, revision = unpack(redis.call("HMGET", run, "summary", "revision"))
  if not summary then return nil end
  local newer = revision - since
  local known = newer >= 0 and redis.call("LINDEX", log, -newer - 1)
  if not known or string.sub(known, 1, #sinceTime) ~= sinceTime then
    return { summary, redis.call("LRANGE", log, 0, -1) }
  end
  return { summary, newer > 0 and redis.call("LRANGE", log, -newer, -1) or {} }`,
);

const COMMIT = script<0 | 1>(
  "pixmillCommit",
  3,
  `local run, log, outbox = unpack(KEYS)
  local prefix, summary, nonce, revision, baseTime, entry, whole, place, indexes, unsent, now = unpack(ARGV)
  local stored, storedNonce, storedTime, oldPlace, oldIndexes =
    unpack(redis.call("HMGET", run, "revision", "nonce", "time", "place", "indexes"))
  local gap = revision - (stored or 0)
  -- A client sends a command again if the answer was lost with the connection.
  if gap < 1 then return redis.call("LINDEX", log, gap - 1) == entry and 1 or 0 end
  if gap > 1 or (stored and (storedNonce ~= nonce or (baseTime ~= "" and baseTime ~= storedTime))) then return 0 end

  -- A full Redis refuses a script at its first write or not at all.
  redis.call("HSET", run, "summary", summary, "revision", revision, "nonce", nonce, "time", now, "place", place,
    "indexes", indexes)
  if whole == "true" then redis.call("DEL", log) end
  redis.call("RPUSH", log, entry)
  if indexes ~= oldIndexes or place ~= oldPlace then
    for name in string.gmatch(oldIndexes or "", "%S+") do redis.call("ZREM", prefix .. "index:" .. name, oldPlace) end
    for name in string.gmatch(indexes, "%S+") do redis.call("ZADD", prefix .. "index:" .. name, 0, place) end
  end
  if unsent == "" then redis.call("PUBLISH", prefix .. "settled", summary)
  else redis.call("ZADD", outbox, now, unsent) end
  return 1`,
);

const REMOVE = script(
  "pixmillRemove",
  2,
  `local place, indexes = unpack(redis.call("HMGET", KEYS[1], "place", "indexes"))
  for name in string.gmatch(indexes or "", "%S+") do redis.call("ZREM", ARGV[1] .. "index:" .. name, place) end
  redis.call("DEL", KEYS[1], KEYS[2])`,
);

const PAGE = script<[place: string, summary: string][]>(
  "pixmillPage",
  1,
  `local page = {}
  for i, place in ipairs(redis.call("ZREVRANGEBYLEX", KEYS[1], ARGV[2], "-", "LIMIT", 0, ARGV[3])) do
    page[i] = { place, redis.call("HGET", ARGV[1] .. string.match(place, " (.*)"), "summary") }
  end
  return page`,
);

/** What stands for a commit in the outbox, until its jobs are in their queues. */
export const outboxEntry = ({ id, revision }: RunSummary) => `${revision} ${id}`;

/** Text that sorts as runs are listed. */
const placeOf = ({ launchedAt, id }: NonNullable<RunQuery["after"]>) =>
  `${String(Math.floor(launchedAt)).padStart(16, "0")} ${id}`;

function indexesOf(summary: RunSummary): string[] {
  const held = (["tasks", "errors", "timers"] as const).filter((kind) => summary[kind] > 0);
  return ["all", summary.status, ...held, ...(summary.dueAt === null ? [] : ["due"])];
}

const timeOf = (summary?: RunSummary) => (summary ? String(summary.updatedAt) : "");

export function redisRuns(link: Link): Pick<Storage, "changes" | "commit" | "list" | "remove"> {
  const keysOf = (id: string) => [link.key(`run:${id}`), link.key(`log:${id}`)];
  return {
    async changes(id, since, known) {
      const found = await link.use((redis) => CHANGES(redis, ...keysOf(id), since, timeOf(known)));
      if (!found) return undefined;
      const [summary, entries] = found;
      const changes = entries.map((entry): Change => JSON.parse(entry.slice(entry.indexOf("{"))));
      return { summary: JSON.parse(summary), changes };
    },

    async commit(summary, change, known) {
      const { id, nonce, revision, updatedAt, dueAt } = summary;
      const entry = `${updatedAt} ${crypto.randomUUID().slice(0, 8)} ${JSON.stringify(change)}`;
      const values = [
        ...[...keysOf(id), link.key("outbox"), link.key("")],
        ...[JSON.stringify(summary), nonce, revision, timeOf(known), entry, String(change.whole)],
        ...[placeOf(summary), indexesOf(summary).join(" "), dueAt === null ? "" : outboxEntry(summary), updatedAt],
      ];
      return (await link.use((redis) => COMMIT(redis, ...values))) === 1;
    },

    async list(query) {
      const { after, limit = Infinity, ...filter } = query;
      const index = link.key(`index:${filter.has ?? filter.status ?? (filter.dueBy === undefined ? "all" : "due")}`);
      const size = Math.min(limit, LIST_PAGE);
      const found: RunSummary[] = [];
      for (let from = after ? `(${placeOf(after)}` : "+"; found.length < limit;) {
        const page = await link.use((redis) => PAGE(redis, index, link.key("run:"), from, size));
        found.push(...page.map(([, text]) => JSON.parse(text)).filter((summary) => matches(summary, filter)));
        if (page.length < size) break;
        from = `(${page[size - 1][0]}`;
      }
      return found.slice(0, limit);
    },

    remove: async (id) => void (await link.use((redis) => REMOVE(redis, ...keysOf(id), link.key("")))),
  };
}
