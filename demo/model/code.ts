// A pipeline as the program that a visitor would write.
import type { Pipeline, StageJSON } from "pixmill";

function literal(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const fields = Object.entries(value).map(([key, field]) => `${key}: ${literal(field)}`);
  return fields.length > 0 ? `{ ${fields.join(", ")} }` : "";
}

function call(stage: StageJSON): string {
  if (typeof stage === "string") return `.${stage}()`;
  const [[name, argument]] = Object.entries(stage);
  return `.${name}(${literal(argument)})`;
}

export function codeOf(job: Pipeline): string {
  return `import { pipeline, toFile } from "pixmill";

const job = pipeline()
  ${job.toJSON().stages.map(call).join("\n  ")};

for await (const { ok, result, error } of job.map(files)) {
  if (ok) console.log(toFile(result), result.tags);
  else console.error(error);
}`;
}
