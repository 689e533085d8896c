// Keeps a copy of the demo's own files, so that it opens with no network.

/** Written above this script by vite.config.ts. `files` are kept from the start, and `libraries` from their first use. */
declare const BUILD: { version: string; files: string[]; libraries: string[] };

// TypeScript cannot load a service worker's types beside a page's, so the few that are needed are here.
interface LifeEvent {
  waitUntil(work: Promise<unknown>): void;
}
interface FetchEvent {
  request: Request;
  respondWith(response: Promise<Response>): void;
}
declare const self: {
  registration: { scope: string };
  clients: { claim(): Promise<void> };
  addEventListener(type: "install" | "activate", listener: (event: LifeEvent) => void): void;
  addEventListener(type: "fetch", listener: (event: FetchEvent) => void): void;
};

const { scope } = self.registration;
/** Caches belong to the whole origin, which other pages and other copies of the demo may share. */
const PREFIX = `pixmill ${scope} `;
const CACHE = PREFIX + BUILD.version;

async function install() {
  const cache = await caches.open(CACHE);
  await cache.addAll([new Request(scope, { cache: "reload" }), ...BUILD.files]);
}

async function takeOver() {
  const outdated = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(outdated.map((name) => caches.delete(name)));
  await self.clients.claim();
}

/** The page comes from the network while there is one. All else has its hash in its name, and never changes. */
async function answer(request: Request): Promise<Response> {
  const cache = await caches.open(CACHE);
  if (request.mode === "navigate")
    return fetch(request).catch(async () => (await cache.match(scope)) ?? Response.error());
  const kept = await cache.match(request, { ignoreVary: true });
  if (kept) return kept;
  const response = await fetch(request);
  const isLibrary = BUILD.libraries.some((name) => request.url === scope + name);
  // With no room to keep it, it still works for now.
  if (isLibrary && response.ok) await cache.put(request, response.clone()).catch(() => {});
  return response;
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(takeOver()));
self.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));

export {};
