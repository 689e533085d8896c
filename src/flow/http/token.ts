import { timingSafeEqual } from "hono/utils/buffer";
import { parse, serialize } from "hono/utils/cookie";
import type { HandlerOptions } from "./index.ts";

/** Lets in whoever has the token: as a bearer token, or once in the address and from then on in a cookie. */
export function tokenGuard(token: string): HandlerOptions["authorize"] {
  return async ({ url, headers }, { write }) => {
    const { port, searchParams } = new URL(url);
    // Cookies do not tell ports apart.
    const cookie = `pixmill-flow-${port}`;
    if (!write && (await timingSafeEqual(token, searchParams.get("token") ?? ""))) {
      const keep = serialize(cookie, token, { httpOnly: true, sameSite: "Lax", path: "/" });
      return new Response(null, { status: 303, headers: { location: "/", "set-cookie": keep } });
    }
    const given = headers.get("authorization")?.replace(/^Bearer /i, "") ?? parse(headers.get("cookie") ?? "")[cookie];
    if (await timingSafeEqual(token, given ?? "")) return "operator";
    return new Response("Open the address that pixmill flow serve printed, with its token.\n", { status: 403 });
  };
}
