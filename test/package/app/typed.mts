// Must compile against the published types.
import { createPool, createQueue, mapConcurrent, PixmillError, pipeline, toFile } from "pixmill";
import { createHandler } from "pixmill/edge";
import { serve } from "pixmill/worker";

const web = pipeline<string>()
  .stage("download", async ({ input }, { signal }) => ({ image: await fetch(input, { signal }) }))
  .resize({ width: 100 })
  .when(
    ({ width }) => width > 50,
    (branch) => branch.grayscale(),
  )
  .stage("save", (items) => items.map(({ bytes }) => ({ value: bytes.length })), { batch: { size: 2 } })
  .stage("served", { retry: { attempts: 2 } });

const pool = createPool({ createWorker: () => new Worker("worker.js") });
for await (const outcome of web.map(createQueue<string>(), { pool })) {
  console.log(outcome.ok ? toFile(outcome.result, outcome.input) : outcome.error instanceof PixmillError);
}
for await (const length of mapConcurrent(["a"], async (text) => text.length)) length.toFixed();
serve({ stages: { served: ({ pixels }) => ({ value: pixels.width }) } });

const handler = createHandler<{ base: string }>({ source: (path, { env }) => fetch(env.base + path) });
(await handler(new Request("/a.jpg"), { base: "/photos" })).status.toFixed();

// @ts-expect-error The option is spelt width.
pipeline().resize({ widht: 100 });
