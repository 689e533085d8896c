import { pipeline } from "pixmill";
import { mainJob } from "./job.js";

export default {
  async fetch(request) {
    const { pathname } = new URL(request.url);
    if (pathname === "/huge") {
      const huge = pipeline().resize({ width: 8000, enlarge: true }).compress({ format: "rgba" });
      return new Response(await huge.run(request).catch(({ message }) => message));
    }
    if (pathname === "/abandon") {
      // The response does not wait for the job, so the runtime drops the job where it stands.
      mainJob(await request.arrayBuffer());
      await new Promise((resolve) => setTimeout(resolve));
      return new Response("abandoned");
    }
    return Response.json(await mainJob(request));
  },
};
