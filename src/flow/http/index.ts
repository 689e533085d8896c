import { Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { secureHeaders } from "hono/secure-headers";
import { PixmillError } from "../../errors/pixmill-error.ts";
import { callback, fields, integer, optional, rule } from "../../errors/rules.ts";
import { checkDefinition } from "../definition.ts";
import type { Engine } from "../engine/engine.ts";
import { toJsonObject } from "../json.ts";
import type { Tree } from "../language/tree.ts";
import { StaleError } from "../refusal.ts";
import { api } from "./api.ts";
import { dashboard } from "./dashboard.ts";
import { problemPage } from "./layout.ts";
import type { Env, Site } from "./site.ts";

type Verdict = boolean | string | Response | null | undefined;

export interface HandlerOptions {
  /**
   * Asked of every request. A name lets it in and is recorded with any task that it answers, `true` lets it in
   * without one, a `Response` is sent instead, and anything else refuses it.
   */
  authorize(request: Request, access: { write: boolean }): Verdict | Promise<Verdict>;
  /** The path that the handler is mounted at, such as `/admin/flows`. */
  basePath?: string;
  /** Definitions that can be launched by name. */
  definitions?: Record<string, Tree>;
  /** The largest request, in bytes. The default is 64 MB. */
  maxBody?: number;
}

const handlerOptions = fields<HandlerOptions>({
  authorize: callback,
  basePath: optional(
    rule("a path such as /flows", (path) => typeof path === "string" && /^(\/[\w.~-]+)*\/?$/.test(path)),
  ),
  definitions: optional((value, name) => toJsonObject(value, name) as Record<string, Tree>),
  maxBody: optional(integer(1)),
});

/** Browsers say where a request comes from, and pages cannot stop them. Other clients carry no one's cookies. */
function isCrossSite({ headers, url }: Request): boolean {
  const [site, origin] = [headers.get("sec-fetch-site"), headers.get("origin")];
  if (site !== null) return site !== "same-origin";
  return origin !== null && origin.split("://")[1] !== new URL(url).host;
}

class Forbidden extends Error {}

function guard(authorize: HandlerOptions["authorize"]): MiddlewareHandler<Env> {
  return async (c, next) => {
    const write = c.req.method !== "GET" && c.req.method !== "HEAD";
    if (write && isCrossSite(c.req.raw)) throw new Forbidden("Changes cannot be made from another site.");
    const verdict = await authorize(c.req.raw, { write });
    // A copy, since the headers of a redirect cannot be added to.
    if (verdict instanceof Response) return new Response(verdict.body, verdict);
    if (typeof verdict === "string" && verdict !== "") c.set("by", verdict);
    else if (verdict !== true) throw new Forbidden("You are not allowed to do this.");
    c.header("cache-control", "no-store");
    await next();
  };
}

function statusOf(error: Error) {
  if (error instanceof Forbidden) return 403;
  if (error instanceof StaleError) return error.reason === "missing" ? 404 : 409;
  const { code } = error instanceof PixmillError ? error : { code: undefined };
  return code === "invalid-option" ? 400 : code === "too-large" ? 413 : 500;
}

/** An engine's runs, errors, tasks and timers: as pages, and as JSON under `/api`. */
export function createHandler(engine: Engine, options: HandlerOptions): (request: Request) => Promise<Response> {
  const {
    authorize,
    basePath = "",
    definitions = {},
    maxBody = 64 * 2 ** 20,
  } = handlerOptions(options, "createHandler");
  const site: Site = {
    engine,
    base: basePath.replace(/\/$/, ""),
    definitions: new Map(Object.entries(definitions).map(([name, tree]) => [name, checkDefinition(tree)])),
  };
  const self = ["'self'"];
  const app = new Hono<Env>({ strict: false }).basePath(site.base);
  app.use(
    secureHeaders({
      contentSecurityPolicy: {
        defaultSrc: ["'none'"],
        styleSrc: self,
        imgSrc: self,
        formAction: self,
        frameAncestors: self,
      },
      // With no referrer a browser also withholds the origin of a form.
      referrerPolicy: "same-origin",
      strictTransportSecurity: false,
    }),
    guard(authorize),
    bodyLimit({
      maxSize: maxBody,
      onError() {
        throw new PixmillError(
          "too-large",
          `The request is over ${maxBody} bytes. The option maxBody sets that limit.`,
        );
      },
    }),
  );
  app.route("/api", api(site)).route("/", dashboard(site));
  app.all("*", () => Promise.reject(new StaleError("missing", "There is nothing at this address.")));
  app.onError((error, c) => {
    const status = statusOf(error);
    if (status === 500) console.error(error);
    const message = status === 500 ? "Something failed on the server. Its log says what." : error.message;
    return c.req.path.startsWith(`${site.base}/api/`)
      ? c.json({ error: message }, status)
      : c.html(problemPage(site, status, message), status);
  });
  return async (request) => app.fetch(request);
}
