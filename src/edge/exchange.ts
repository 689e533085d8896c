import { PixmillError } from "../errors/pixmill-error.ts";
import { pipeline } from "../pipeline/pipeline.ts";
import type { Result } from "../pipeline/result.ts";
import type { ImageData, Input } from "../pool/input.ts";
import { follow, Scope } from "../scheduler/scope.ts";
import { Share } from "./budget.ts";
import { cacheControlOf, etagOf, isFresh } from "./caching.ts";
import { acceptedOf, chooseFormat } from "./format.ts";
import type { Settings } from "./options.ts";
import { pathBelow } from "./path.ts";
import { parseQuery, type Query } from "./query.ts";
import { busy, notFound, Refusal } from "./refusal.ts";
import { verify } from "./signature.ts";
import { openOriginal, openUpload, sourceFailure } from "./source.ts";

/** All that decides the result, but for the image. */
interface Recipe extends Query {
  /** With `format=auto`, what the client takes of the formats on offer. */
  readonly accepted?: readonly string[];
}

/** What nginx logs for a client that left. No one receives it. */
const CLIENT_GONE = 499;

/** One request, from its arrival to its response. */
export class Exchange {
  readonly #settings: Settings;
  readonly #request: Request;
  readonly #env: unknown;
  readonly #isUpload: boolean;
  readonly #scope = new Scope();
  readonly #share: Share;
  #input: Input | undefined;
  #hasImage = false;

  constructor(settings: Settings, request: Request, env: unknown) {
    this.#settings = settings;
    this.#request = request;
    this.#env = env;
    this.#isUpload = request.method === "POST";
    this.#share = new Share(settings.pool, this.#scope);
  }

  async answer(): Promise<Response> {
    const scope = this.#scope;
    const timer = setTimeout(() => scope.abort(this.#lateness()), this.#settings.timeout);
    const leave = () => scope.abort(new Refusal(CLIENT_GONE, "The request was cancelled."));
    const stopFollowing = follow(this.#request.signal, leave);
    try {
      return await this.#respond();
    } catch (error) {
      throw scope.aborted ? scope.reason : error;
    } finally {
      clearTimeout(timer);
      stopFollowing();
      // An upload is left to the server, since cancelling it may close the connection before the response is sent.
      if (!this.#isUpload) this.#input?.close();
      this.#input?.free();
      this.#share.close();
    }
  }

  async #respond(): Promise<Response> {
    const { source, uploads, prefix, secret, queue, maxAge } = this.#settings;
    const request = this.#request;
    const methods = [...(source ? ["GET", "HEAD"] : []), ...(uploads ? ["POST"] : [])];
    if (!methods.includes(request.method)) {
      throw new Refusal(405, `Use ${methods.join(", ")}.`, { headers: { allow: methods.join(", ") } });
    }
    const { pathname, searchParams } = new URL(request.url);
    const path = pathBelow(prefix, pathname);
    const lifetime = secret ? await verify(secret, request.method, path, searchParams) : Infinity;
    const recipe = this.#recipeOf(searchParams);
    const headers = new Headers({ "cache-control": "no-store", ...(recipe.accepted && { vary: "Accept" }) });

    if (this.#isUpload || !source) {
      const { input } = openUpload(request);
      this.#input = input;
      await this.#share.enter(queue, false);
      return this.#send(await this.#make(recipe, input), headers);
    }

    if (path === "/") throw notFound();
    await this.#share.enter(queue, typeof source === "function");
    const opening = openOriginal(source, path, { request, env: this.#env }, this.#scope);
    const original = await this.#scope.race(opening).catch((cause) => Promise.reject(sourceFailure(cause)));
    this.#input = original.input;
    headers.set("cache-control", cacheControlOf(request, original, Math.min(maxAge, lifetime)));

    // With the source's own tag, a client that is up to date costs neither a download nor a job.
    const version = original.headers?.get("etag");
    let result: Result | undefined;
    const make = async () => (result ??= await this.#make(recipe, original.input));
    const etag = await etagOf(version ? JSON.stringify([version, recipe]) : (await make()).bytes);
    headers.set("etag", etag);
    return isFresh(request, etag) ? new Response(null, { status: 304, headers }) : this.#send(await make(), headers);
  }

  #recipeOf(search: URLSearchParams): Recipe {
    const { rules, formats, pipeline: added } = this.#settings;
    const query = parseQuery(search, rules);
    const compress = { ...added.compress, ...query.compress };
    const accepted = compress.format === "auto" ? acceptedOf(this.#request.headers.get("accept"), formats) : undefined;
    return { stages: [...query.stages, ...added.stages], compress, accepted };
  }

  async #read(input: Input): Promise<ImageData> {
    try {
      const data = await this.#share.read(input, this.#settings.limits, !this.#isUpload);
      this.#hasImage = true;
      return data;
    } catch (error) {
      if (this.#isUpload || !(error instanceof PixmillError) || error.code === "too-large") throw error;
      throw sourceFailure(error.cause ?? error);
    }
  }

  async #make({ stages, compress, accepted }: Recipe, input: Input): Promise<Result> {
    const { pool, limits } = this.#settings;
    const image = await this.#read(input);
    const chosen = accepted
      ? chooseFormat(accepted, await pool.describe(image, limits, this.#scope), compress)
      : compress;
    return pipeline(stages).compress(chosen).run(input.handOver(), { pool, limits, signal: this.#scope.signal });
  }

  #send({ bytes, type }: Result, headers: Headers): Response {
    headers.set("content-type", type);
    headers.set("content-length", String(bytes.length));
    headers.set("x-content-type-options", "nosniff");
    return new Response(this.#request.method === "HEAD" ? null : bytes, { headers });
  }

  /** Whose fault it is that the time ran out. */
  #lateness(): Refusal {
    if (this.#hasImage || this.#share.waiting) return busy();
    return this.#isUpload
      ? new Refusal(408, "The upload took too long.")
      : new Refusal(504, "The source took too long.");
  }
}
