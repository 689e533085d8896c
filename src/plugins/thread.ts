// The script of the threads that libraries run in.
import { expose } from "comlink";
import { parentEndpoint } from "../runtime/threads.ts";
import { reply } from "../worker/reply.ts";
import { perform, type Request, type TaskName } from "./tasks/index.ts";

const service = {
  ping: () => true,
  perform: (request: Request<TaskName>) =>
    reply(perform(request), (result) => [("data" in result ? result.data : result).buffer]),
};

export type LibraryService = typeof service;

expose(service, parentEndpoint());
