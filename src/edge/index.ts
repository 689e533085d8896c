import { Exchange } from "./exchange.ts";
import { type HandlerOptions, settle } from "./options.ts";
import { refusalOf } from "./refusal.ts";

export type { HandlerOptions, SourceContext, SourceFunction } from "./options.ts";
export type { Parameter } from "./query.ts";
export { type SignOptions, signUrl } from "./signature.ts";

/** It never rejects: each failure is a response. `env` is passed on to `source`. */
export type Handler<Env = unknown> = (request: Request, env?: Env) => Promise<Response>;

/** The failures that are the owner's to look into. */
const FAULTS = [500, 502, 504];

/** Serves `/photo.jpg?w=400&format=auto` from a source, and transforms images that are POSTed. */
export function createHandler<Env = unknown>(options?: HandlerOptions<Env>): Handler<Env> {
  const settings = settle(options);
  return async (request, env) => {
    try {
      return await new Exchange(settings, request, env).answer();
    } catch (error) {
      const refusal = refusalOf(error);
      if (FAULTS.includes(refusal.status)) settings.onError(refusal.cause ?? refusal, request);
      return refusal.toResponse(request.method !== "HEAD");
    }
  };
}
