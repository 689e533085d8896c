// Runs a decoder with no job around it, which is several times cheaper, and may ask of it what few jobs do.
import assert from "node:assert";
import type { Need, Source } from "../src/codecs/codec.ts";
import { refuseForeign } from "../src/codecs/foreign.ts";
import { readerOf } from "../src/codecs/lookup.ts";
import { instantiate } from "../src/wasm/kernels.ts";
import { enforceSize } from "../src/worker/input.ts";
import { JobWorkspace } from "../src/worker/job-workspace.ts";
import type { Dice } from "./dice.ts";
import { HOST, imageCase, module, USUAL } from "./image-case.ts";
import { mutateBytes } from "./mutate.ts";
import { stepsForFile } from "./steps.ts";

/** The share of damaged files that go through a whole job instead. */
const WHOLE_JOBS = 0.1;

const instance = await instantiate(module);

function anyNeed(dice: Dice, { width, height }: Source, frames: number): Need {
  const [left, top] = dice.chance(0.2) ? [dice.below(width), dice.below(height)] : [0, 0];
  const region = { left, top, width: width - left, height: height - top - (top && dice.below(height - top)) };
  const [x, y] = dice.chance(0.5) ? [1, 1] : [(1 + dice.below(16)) / 16, (1 + dice.below(16)) / 16];
  const chromaDensity = dice.chance(0.5) ? { x, y } : { x: x / 2, y: y / 2 };
  return { region, density: { x, y }, chromaDensity, frames: dice.chance(0.8) ? frames : 1 };
}

function decoderCase(dice: Dice, input: Buffer) {
  const about: { partial: boolean; need?: Need } = { partial: dice.chance(0.6) };
  async function run(): Promise<string> {
    const source = await (readerOf(input) ?? refuseForeign(input)).open(input, USUAL);
    const frames = source.animation?.durations.length ?? 1;
    enforceSize(USUAL, source, frames, "This picture is");
    about.need = anyNeed(dice, source, frames);
    instance.arena.release();
    instance.arena.open(USUAL.memory);
    const workspace = new JobWorkspace(instance, { limits: USUAL, partial: about.partial }, HOST);
    const { picture, run } = source.decode(workspace, about.need);
    let rows = 0;
    picture.listen(([band]) => {
      rows += band.rows;
    });
    await run();
    // A decoder may stop below the region.
    if (about.need.region.top === 0)
      assert.equal(rows, picture.planes[0].height * about.need.frames, "Rows are missing.");
    return workspace.warnings.size ? "warned" : "result";
  }
  return { input, about, run };
}

/** A few files get a last change, which keeps no length or checksum right. */
export function fileCase(dice: Dice, file: Buffer) {
  const input = dice.chance(0.07) ? mutateBytes(dice, file) : file;
  return dice.chance(WHOLE_JOBS) ? imageCase(dice, input, stepsForFile(dice)) : decoderCase(dice, input);
}
