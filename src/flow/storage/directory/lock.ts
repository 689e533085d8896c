// A lock between processes that ends with its holder. It is a folder: a contender puts in a file of its own name,
// and holds the lock if that is the only one there. A dead holder's file is removed by name, so of two contenders who
// both find it, neither can remove the other's.
import { createHash, randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { unless } from "./files.ts";

const HEARTBEAT = 2000;
/** A holder whose process cannot be asked after, or whose number has been reused, is dead after this much silence. */
const SILENCE = 30_000;

const held = new Set<string>();
let heartbeat: NodeJS.Timeout | undefined;
let machine: string | undefined;

/** Names the set of processes whose numbers mean the same as this one's. */
function thisMachine(): string {
  machine ??= createHash("sha256")
    .update(os.hostname() + unless(["ENOENT", "EACCES"], () => fs.readlinkSync("/proc/self/ns/pid")))
    .digest("hex")
    .slice(0, 16);
  return machine;
}

function isAlive(file: string): boolean {
  const [where, pid] = path.basename(file).split("-");
  const isGone =
    where === thisMachine() && !unless(["ESRCH"], () => unless(["EPERM"], () => process.kill(Number(pid), 0)) ?? true);
  return !isGone && Date.now() - (fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) < SILENCE;
}

function beat(): void {
  const now = new Date();
  // A beat that fails is only silence.
  for (const file of held) fs.utimes(file, now, now, () => {});
}

/**
 * Gives the function that unlocks it, or nothing if another holds it. A lock that is taken often is `lasting`: its
 * folder stays, since removing one can take milliseconds.
 */
export function tryLock(folder: string, { lasting = false } = {}): (() => void) | undefined {
  const own = path.join(folder, `${thisMachine()}-${process.pid}-${randomUUID()}`);
  const unlock = () => {
    held.delete(own);
    unless(["ENOENT"], () => fs.unlinkSync(own));
    if (!lasting) unless(["ENOENT", "ENOTEMPTY", "EEXIST"], () => fs.rmdirSync(folder));
  };
  let descriptor: number | undefined;
  // The last holder may remove the folder between these two calls.
  while (descriptor === undefined) {
    unless(["EEXIST"], () => fs.mkdirSync(folder, { recursive: lasting }));
    descriptor = unless(["ENOENT"], () => fs.openSync(own, "wx"));
  }
  fs.closeSync(descriptor);
  for (const other of fs.readdirSync(folder).map((name) => path.join(folder, name))) {
    if (other === own) continue;
    if (isAlive(other)) return void unlock();
    fs.rmSync(other, { force: true });
  }
  held.add(own);
  if (!heartbeat) heartbeat = setInterval(beat, HEARTBEAT).unref();
  return unlock;
}

export async function withLock<T>(folder: string, work: () => Promise<T>, options?: { lasting: boolean }): Promise<T> {
  for (let patience = 1; ; patience = Math.min(2 * patience, 50)) {
    const unlock = tryLock(folder, options);
    if (unlock) return work().finally(unlock);
    await new Promise((resolve) => setTimeout(resolve, patience * Math.random()));
  }
}
