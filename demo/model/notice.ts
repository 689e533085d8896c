import { signal } from "@preact/signals";

/** A message about no picture in particular. */
export const notice = signal("");

export function report(error: Error): void {
  notice.value = error.message;
}
