// Comlink and structured cloning both lose an error's class, code and cause, so outcomes cross in an envelope.
import { transfer } from "comlink";
import { type ErrorCode, PixmillError } from "../errors/pixmill-error.ts";

interface PackedError {
  readonly message: string;
  /** Its name, its stack, and its own plain values, such as `code`. */
  readonly fields: Record<string, unknown>;
  readonly cause?: Thrown;
}

export type Thrown = { readonly error: PackedError } | { readonly other: unknown };
export type Reply<T> =
  { readonly value: T } | { readonly thrown: Thrown } | { readonly list: readonly Reply<unknown>[] };

/** Causes may run in a circle. */
const MOST_CAUSES = 8;
const STANDARD_ERRORS = [RangeError, ReferenceError, SyntaxError, TypeError, URIError];

function survivesCloning(value: unknown): boolean {
  try {
    structuredClone(value);
    return true;
  } catch {
    return false;
  }
}

export function pack(thrown: unknown, depth = 0): Thrown {
  if (!(thrown instanceof Error)) return { other: survivesCloning(thrown) ? thrown : String(thrown) };
  const { name, message, stack, cause } = thrown;
  const own = Object.entries(thrown).filter(([key, value]) => key !== "cause" && survivesCloning(value));
  const fields = { ...Object.fromEntries(own), name, stack };
  return {
    error: {
      message,
      fields,
      cause: cause === undefined || depth === MOST_CAUSES ? undefined : pack(cause, depth + 1),
    },
  };
}

export function unpack(thrown: Thrown): unknown {
  if ("other" in thrown) return thrown.other;
  const { message, fields, cause } = thrown.error;
  const options = cause && { cause: unpack(cause) };
  const Standard = STANDARD_ERRORS.find(({ name }) => name === fields.name) ?? Error;
  const isOurs = fields.name === "PixmillError";
  return Object.assign(
    isOurs ? new PixmillError(fields.code as ErrorCode, message, options) : new Standard(message, options),
    fields,
  );
}

/** The envelope for some work's outcome. `buffersOf` names what is handed over with it. */
export function reply<T>(work: Promise<T>, buffersOf: (value: T) => ArrayBufferLike[] = () => []): Promise<Reply<T>> {
  return work.then(
    (value) => transfer({ value }, buffersOf(value) as ArrayBuffer[]),
    (error) => ({ thrown: pack(error) }),
  );
}

/** A stage that takes several items may answer with an error in the place of each. */
export function seal(value: unknown): Reply<unknown> {
  if (!Array.isArray(value)) return { value };
  return { list: Array.from(value, (entry) => (entry instanceof Error ? { thrown: pack(entry) } : { value: entry })) };
}

export function open<T>(reply: Reply<T>): T {
  if ("thrown" in reply) throw unpack(reply.thrown);
  if ("value" in reply) return reply.value;
  return reply.list.map((entry) => ("thrown" in entry ? unpack(entry.thrown) : open(entry))) as T;
}
