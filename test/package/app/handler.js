// The edge handler in workerd, with a queue that a test can fill.
import { createHandler } from "pixmill/edge";

export default {
  fetch(request, env) {
    const queue = Number(request.headers.get("x-queue") ?? 64);
    return createHandler({ source: (path, { signal }) => fetch(env.ORIGIN + path, { signal }), queue })(request);
  },
};
