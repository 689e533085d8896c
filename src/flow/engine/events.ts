import type { Notice } from "../interpreter/machine.ts";
import type { RunStatus } from "../storage/storage.ts";
import type { Run } from "./run.ts";
import { itemId } from "./views.ts";

type Happening =
  | { type: "launched" }
  | { type: "status"; status: RunStatus }
  | { type: "called" | "replied" | "task" | "answered"; id: string; participant: string }
  | { type: "error"; id: string; message: string }
  | { type: "handled"; message: string };

/** `dropped` stands for the events that a reader missed by falling behind. */
export type EngineEvent = (Happening & { run: string; at: number }) | { type: "dropped"; count: number };

/** Runs never wait for a reader, so one that falls this far behind loses events. */
const BACKLOG = 100_000;

interface Reader {
  controller: ReadableStreamDefaultController<EngineEvent>;
  dropped: number;
}

export class Events {
  readonly #readers = new Set<Reader>();
  #closed = false;

  open(): ReadableStream<EngineEvent> {
    const reader = { dropped: 0 } as Reader;
    const source: UnderlyingDefaultSource<EngineEvent> = {
      start: (controller) => {
        reader.controller = controller;
        if (this.#closed) controller.close();
        else this.#readers.add(reader);
      },
      pull(controller) {
        if (reader.dropped > 0) controller.enqueue({ type: "dropped", count: reader.dropped });
        reader.dropped = 0;
      },
      cancel: () => void this.#readers.delete(reader),
    };
    return new ReadableStream(source, { highWaterMark: BACKLOG });
  }

  publish({ id, summary }: Run, notices: readonly Notice[], before: RunStatus | undefined): void {
    if (this.#readers.size === 0 || !summary) return;
    const happenings = notices.map((notice): Happening => {
      if (notice.type === "handled") return notice;
      const { key, ...rest } = notice;
      return { ...rest, id: itemId(id, key) };
    });
    if (!before) happenings.unshift({ type: "launched" });
    if (summary.status !== before) happenings.push({ type: "status", status: summary.status });
    for (const reader of this.#readers) {
      for (const happening of happenings) {
        if ((reader.controller.desiredSize ?? 0) <= 0) reader.dropped++;
        else reader.controller.enqueue({ ...happening, run: id, at: summary.updatedAt });
      }
    }
  }

  close(): void {
    this.#closed = true;
    for (const { controller } of this.#readers) controller.close();
    this.#readers.clear();
  }
}
