import type { Surroundings } from "../interpreter/machine.ts";
import type { Command } from "../interpreter/step.ts";
import type { Participants } from "./participants.ts";
import type { Run } from "./run.ts";
import type { Runs } from "./runs.ts";

/** What takes a run's committed commands to participants and clocks, and brings back what they say. */
export interface Carrier {
  /** The participant of this name, among all that the carrier can reach. */
  describe: Surroundings["participant"];
  /** Follows each registration. */
  registered(): void;
  /** Whether this engine may advance the run now. If not, it only records events. */
  claim(run: Run): Promise<boolean>;
  /** Whether the run has work in hand here, so that this engine's copy of it must be kept. */
  holds(id: string): boolean;
  /** Is called twice a second, and gives the runs to look into. */
  sweep(): Promise<Iterable<string>>;
  /**
   * Follows every load, with the commands that others have committed, or "all" for the run's whole outbox. `own` are
   * those of this engine's commit, if it made one.
   */
  send(run: Run, theirs: readonly Command[] | "all", own?: readonly Command[]): Promise<void>;
  /** Some of the outbox may not have been sent or acknowledged, so the next `send` goes through all of it. */
  doubt?(id: string): void;
  /** Starts no more calls, and resolves when those in flight have been answered. */
  drain(): Promise<void>;
  close(): Promise<void>;
}

export interface CarrierHost {
  /** With `false`, the engine only records events. */
  worker: boolean;
  participants: Participants;
  /** How many images the engine's pool works on at once. */
  lanes: number;
  /** Resolves once the event is committed, which acknowledges the command that it answers. */
  visit: Runs["visit"];
  /** A failure that no caller is waiting to hear of. */
  fault(error: unknown): void;
}
