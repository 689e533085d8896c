import type { Pool } from "../../pool/pool.ts";
import { type BlobReference, isBlobReference } from "../blob-reference.ts";
import { frozen, type Json, type JsonObject, toJson, toText } from "../json.ts";
import { readPath, writePath } from "../language/path.ts";
import { quote, refuse } from "../refusal.ts";
import type { Blobs } from "./blobs.ts";
import type { Consumer } from "./participants.ts";

interface Picture {
  bytes: Uint8Array;
  size: number;
  type: string;
  format: string;
  width: number;
  height: number;
  tags: string[];
  warnings: string[];
  variants: Record<string, Picture>;
  meta: Record<string, unknown>;
}

/** As much of a pipeline as a flow needs, so that flows without images do not load the codecs. */
export interface ImagePipeline {
  run(input: File, options: { signal: AbortSignal; pool?: Pool }): Promise<Picture>;
}

export function pipelineParticipant(pipeline: ImagePipeline, blobs: Blobs, pool?: Pool): Consumer {
  /** A pipeline that only tags encodes nothing, and its result is the source with tags. */
  async function store(picture: Picture, source: BlobReference, id: string): Promise<JsonObject> {
    const { size, type, format, width, height, tags, warnings, meta } = picture;
    const reference = size > 0 ? await blobs.put(picture.bytes, { type, id }) : source;
    return {
      ...reference,
      ...(toJson({ format, width, height, tags }, "The result") as JsonObject),
      ...(warnings.length > 0 && { warnings }),
      ...(Object.keys(meta).length > 0 && { meta: toJson(meta, "meta") }),
    };
  }

  return {
    async consume({ fields, params, signal, key, participant }) {
      const { from = "image", to } = params;
      const source = isBlobReference(from) ? from : readPath(fields, toText(from).split("."));
      if (!isBlobReference(source)) {
        refuse(
          `The field ${quote(from)} holds ${quote(source)}, not an image. Set it to what engine.blobs.put() gives.`,
        );
      }
      const result = await pipeline.run(await blobs.get(source), { signal, pool });
      const variants: [string, Json][] = [];
      for (const [name, variant] of Object.entries(result.variants)) {
        variants.push([name, await store(variant, source, `${key}-${variants.length}`)]);
      }
      // The result of `variants` is itself the first of them, and shares that blob.
      const first = variants[0]?.[1] as BlobReference | undefined;
      const output = first
        ? { ...(await store({ ...result, size: 0 }, first, key)), variants: Object.fromEntries(variants) }
        : await store(result, source, key);
      return writePath(frozen(fields), to === undefined ? [participant] : toText(to).split("."), output);
    },
  };
}
