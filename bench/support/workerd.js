import { createHandler } from "../../dist/workerd/edge.js";

export default { fetch: createHandler() };
