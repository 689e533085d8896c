// Plans a list of steps, and each of its variants, down to their outputs.
import { blame } from "../errors/pixmill-error.ts";
import type { CompressOptions } from "../ops/compress/options.ts";
import { operationOf } from "../ops/operations.ts";
import type { Draft } from "./draft.ts";
import type { Rendition, Step } from "./job.ts";
import { type Ending, planOutput } from "./output.ts";
import type { Lazy, Plan } from "./plan.ts";

export interface StagedStep extends Step {
  /** The index in the job of this step, or of the `variants` that holds it. */
  readonly stage: number;
}

/** Makes a branch's steps. What that gives finishes it, after the last strip. */
export type Branch = Lazy<() => Promise<Rendition>>;

export function planBranch(plan: Plan, start: Draft, steps: readonly StagedStep[], inherited: Ending): Branch {
  let draft = start;
  let ending = inherited;
  for (const [index, { name, options, branches, stage }] of steps.entries()) {
    plan.workspace.enter(stage);
    if (branches) {
      const rest = steps.slice(index + 1);
      const lists = Object.entries(branches).map(([variant, own]) => ({
        variant,
        steps: [...own.map((step) => ({ ...step, stage })), ...rest],
      }));
      return planVariants(plan, draft.shared(), lists, { ...ending, stage });
    }
    const operation = operationOf(name);
    if (name === "compress") {
      ending = { ...ending, compress: options as CompressOptions, stage };
    } else if (operation.observe) {
      ending = { ...ending, observer: { operation, options, stage, draft, seesEncoded: !!ending.compress } };
    } else {
      draft = draft.apply(operation, options, stage);
      ending = { ...ending, changed: true };
    }
  }
  plan.workspace.enter(ending.stage);
  return planOutput(plan, draft, ending);
}

function planVariants(
  plan: Plan,
  draft: Draft,
  lists: { variant: string; steps: StagedStep[] }[],
  ending: Ending,
): Branch {
  const branches = lists.map(({ variant, steps }) => {
    const fail = blame(`In the variant ${JSON.stringify(variant)}`);
    try {
      return { variant, fail, make: planBranch(plan, draft, steps, ending) };
    } catch (error) {
      return fail(error);
    }
  });

  return async () => {
    const made: [string, () => Promise<Rendition>][] = [];
    for (const { variant, fail, make } of branches) {
      const finish = await make().catch(fail);
      made.push([variant, () => finish().catch(fail)]);
    }
    return async () => {
      const variants: [string, Rendition][] = [];
      for (const [variant, finish] of made) variants.push([variant, await finish()]);
      return { ...variants[0][1], variants: Object.fromEntries(variants) };
    };
  };
}
