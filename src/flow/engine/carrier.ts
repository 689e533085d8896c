import type { Command, RunEvent } from "../interpreter/step.ts";
import type { Participants } from "./participants.ts";
import type { Run } from "./run.ts";

/** What takes a run's committed commands to participants and clocks, and brings back what they say. */
export interface Carrier {
  /** Whether this engine may advance the run now. If not, it only records events. */
  claim(run: Run): Promise<boolean>;
  /** Whether the run has work in hand here, so that this engine's copy of it must be kept. */
  holds(id: string): boolean;
  held(): Iterable<string>;
  /** Follows every load and commit. With "all", the run's whole outbox is gone through. */
  send(run: Run, commands: readonly Command[] | "all"): Promise<void>;
  /** Some of the outbox may not have been sent or acknowledged, so the next `send` goes through all of it. */
  doubt(id?: string): void;
  close(): Promise<void>;
}

export interface CarrierHost {
  participants: Participants;
  /** Resolves once the event is committed, which acknowledges the command that it answers. */
  deliver(id: string, event: RunEvent): Promise<void>;
  /** A failure that no caller is waiting to hear of. */
  fault(error: unknown): void;
}
