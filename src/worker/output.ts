// Plans the end of a branch: its file, and what `tag` finds.
import { writersOf } from "../codecs/plugin-link.ts";
import type { Picture } from "../image/picture.ts";
import { conform, type Encoded, encode } from "../ops/compress/encode.ts";
import { encodeWithin } from "../ops/compress/max-bytes.ts";
import type { CompressOptions } from "../ops/compress/options.ts";
import { chooseTarget, type Target, tunesEncoder } from "../ops/compress/target.ts";
import { resize } from "../ops/geometry/resize.ts";
import type { Findings, Operation } from "../ops/operation.ts";
import type { Branch } from "./branch.ts";
import type { Draft } from "./draft.ts";
import type { Origin } from "./job.ts";
import type { Lazy, Plan } from "./plan.ts";

interface Observer {
  readonly operation: Operation<unknown>;
  readonly options: unknown;
  readonly stage: number;
  readonly draft: Draft;
  /** Whether it was written after `compress`. */
  readonly seesEncoded: boolean;
}

/** What the steps so far have said of a branch's end. */
export interface Ending {
  readonly origin: Origin;
  /** Whether bare pixels are wanted, whatever `compress` says. */
  readonly bare: boolean;
  /** The stage that encoding's time goes to. */
  readonly stage: number;
  readonly compress?: CompressOptions;
  readonly observer?: Observer;
  readonly changed?: boolean;
}

/** The copy that an observer gets when no output has its picture. Ringing would make flat colour look shaded. */
const OBSERVED = { width: 1024, height: 1024, kernel: "linear" };
const NOTHING_FOUND = async (): Promise<Findings> => ({ tags: [] });

export function planOutput(plan: Plan, draft: Draft, ending: Ending): Branch {
  const { observer } = ending;
  if (observer && !ending.compress && !ending.changed && !ending.bare) return planFindingsOnly(plan, draft, observer);

  const target = planTarget(plan, draft, ending);
  const working = draft.picture();
  const converted = inSrgb(plan, draft, working);
  const conforming = plan.lazy(ending.stage, async () =>
    conform(await (target.encoding.icc ? working : converted)(), target),
  );
  const observed = observer?.seesEncoded && !target.encoding.icc ? conforming : converted;
  const findings = observer && planFindings(plan, observer, observer.draft === draft ? observed : undefined);

  return plan.lazy(ending.stage, async () => {
    const picture = await conforming();
    const encoding = { ...target.encoding, icc: plan.keepsProfile ? target.encoding.icc : undefined };
    const finish = plan.workspace.timed(planFile(plan, draft, picture, { ...target, encoding }));
    const find = (await findings?.()) ?? NOTHING_FOUND;
    const { format, type } = target;
    return async () => ({
      format,
      type,
      frames: picture.shape.frames,
      ...(await finish()),
      ...(await find()),
      variants: {},
    });
  });
}

function planTarget(plan: Plan, draft: Draft, { origin, bare, compress = {} }: Ending): Target {
  const { source, profile } = plan.input;
  const { animation } = source;
  const isOpaque = () => !draft.addsAlpha && plan.input.isOpaque();
  const wideProfile = profile?.space === "rgb" ? profile.bytes : undefined;
  const target = chooseTarget(
    { ...origin, ...draft.size, animation, wideProfile, isOpaque },
    bare ? { format: "rgba" } : compress,
    writersOf(plan.workspace.plugins),
  );
  const { encoder, encoding, format } = target;
  plan.targets.push(target);

  const layout = encoder.layout({ ...draft.size, layout: "ycc", alpha: false, frames: 1 }, encoding);
  if (layout !== "ycc420" || (encoder.alpha && !isOpaque())) plan.halfChroma = false;
  if (compress.keep?.includes("profile") && wideProfile && encoder.srgbOnly && format !== "rgba") {
    plan.workspace.warn(`The colours were converted to sRGB, because the ${format} codec writes no profile.`);
  }
  if (animation && !encoding.animation && !bare) {
    const reason = encoder.animation || compress.animated === false ? "animated is false" : `${format} is not animated`;
    plan.workspace.warn(`Only the first of ${plan.input.frames} frames was kept, because ${reason}.`);
  }
  return target;
}

/** Encodes, and takes the source's own coded data instead where that is the same picture and no larger. */
function planFile(plan: Plan, draft: Draft, picture: Picture, target: Target): () => Promise<Encoded> {
  const { source, format, frames, profile } = plan.input;
  const { maxBytes = Infinity } = target.options;
  const finish = maxBytes === Infinity ? encode(picture, target) : encodeWithin(picture, target);
  const { layout } = plan.decoded.shape;
  const keepsColors =
    (plan.keepsProfile ? !!target.encoding.icc : !profile || profile.isSrgb) && layout !== "cmyk" && layout !== "ycck";
  const isSame = draft.isUntouched && keepsColors && target.format === format && picture.shape.frames === frames;
  if (!isSame || tunesEncoder(target.options)) return () => finish(maxBytes);

  return async () => {
    const bytes = plan.workspace.damaged ? undefined : source.repack?.(target.encoding);
    const encoded = await finish(bytes && bytes.length <= maxBytes ? Infinity : maxBytes);
    return bytes && bytes.length <= encoded.bytes.length
      ? { bytes, width: source.width, height: source.height }
      : encoded;
  };
}

function inSrgb(plan: Plan, draft: Draft, working: Lazy<Picture>): Lazy<Picture> {
  return plan.lazy(0, async () => (plan.keepsProfile ? draft.inSrgb(await working()) : working()));
}

/** Observes the given picture, or else a small copy of the one that the observer was written after. */
function planFindings(plan: Plan, observer: Observer, given?: Lazy<Picture>) {
  const { operation, options, stage, draft, seesEncoded } = observer;
  const picture = given ?? inSrgb(plan, draft, draft.apply(resize, OBSERVED, stage).picture());
  return plan.lazy(stage, async () => {
    const seen = await picture();
    const animated = (seesEncoded ? seen.shape.frames : plan.input.frames) > 1;
    return plan.workspace.timed(operation.observe?.(seen, options, { ...draft.size, animated }) ?? NOTHING_FOUND);
  });
}

function planFindingsOnly(plan: Plan, draft: Draft, observer: Observer): Branch {
  const { format, type, frames } = plan.input;
  const findings = planFindings(plan, observer);
  return async () => {
    const find = await findings();
    return async () => ({
      bytes: new Uint8Array(),
      format,
      type,
      frames,
      ...draft.size,
      ...(await find()),
      variants: {},
    });
  };
}
