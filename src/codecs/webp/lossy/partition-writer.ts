import type { Workspace } from "../../../image/workspace.ts";

/** A boolean writer in the kernels, and the bytes that have been drained from it. */
export class PartitionWriter {
  readonly pointer: number;
  readonly #workspace: Workspace;
  readonly #parts: Uint8Array[] = [];

  /** `capacity` is the most that is written between two drains. */
  constructor(workspace: Workspace, capacity: number) {
    this.#workspace = workspace;
    this.pointer = workspace.kernels.vp8CreateWriter(capacity);
  }

  drain(): void {
    const { arena, kernels } = this.#workspace;
    const bytes = arena.bytes(kernels.vp8Drained(this.pointer), kernels.vp8Drain(this.pointer));
    if (bytes[0]) this.#carry();
    bytes[0] = 0;
    if (bytes.length > 1) this.#parts.push(arena.takeOut(bytes.byteOffset + 1, bytes.length - 1));
  }

  finish(): Uint8Array[] {
    this.#workspace.kernels.vp8FinishWriter(this.pointer);
    this.drain();
    return this.#parts;
  }

  /** Adds one to the number that the bytes so far make. */
  #carry(): void {
    for (let index = this.#parts.length; index--;) {
      const part = this.#parts[index];
      for (let at = part.length; at--;) if (part[at]++ < 255) return;
    }
  }
}
