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

/** `codecs` names the plug-ins that the job needs. */
export function codeOf(job: Pipeline, codecs: string[]): string {
  const hasPool = codecs.length > 0;
  const imports = codecs.map((name) => `\nimport { ${name} } from "pixmill/codecs/${name}";`);
  const pool = hasPool ? `const pool = createPool({ codecs: [${codecs.join(", ")}] });\n` : "";
  return `import { ${hasPool ? "createPool, " : ""}pipeline, toFile } from "pixmill";${imports.join("")}

${pool}const job = pipeline()
  ${job.toJSON().stages.map(call).join("\n  ")};

for await (const { ok, result, error } of job.map(files${hasPool ? ", { pool }" : ""})) {
  if (ok) console.log(toFile(result), result.tags);
  else console.error(error);
}`;
}
