// The encoder's free parameters, fitted on photographs for the fewest bytes at equal SSIMULACRA2 and equal PSNR.

/** The bits that an error of one step is worth, in a low frequency of a typical macroblock's luma. */
export const BITS_PER_SQUARED_STEP: f32 = 14;

// How much errors elsewhere show, next to that. Each higher frequency of luma shows less than the one before, by a factor.
export const LUMA_DC_WEIGHT: f32 = 2.8;
export const LUMA_FALLOFF: f32 = 0.81;
export const DC_BLOCK_DC_WEIGHT: f32 = 6;
export const DC_BLOCK_AC_WEIGHT: f32 = 4.2;
export const CHROMA_WEIGHT: f32 = 4.6;

// The other steps, next to that of luma's AC, before the format's own scaling.
export const LUMA_DC_STEP: f32 = 0.7;
export const DC_BLOCK_DC_STEP: f32 = 0.54;
export const DC_BLOCK_AC_STEP: f32 = 0.58;
export const CHROMA_DC_STEP: f32 = 0.62;
export const CHROMA_AC_STEP: f32 = 1;

// Texture hides errors. Exposure is 1 for a flat macroblock, and halves where the variance is this.
export const HIDING_VARIANCE: f32 = 60;
export const LEAST_EXPOSURE: f32 = 0.1;
/** How far down from 1 a typical picture's exposure is, in octaves. */
export const TYPICAL_OCTAVES: f32 = 1.5;
// An error's worth grows as these powers of exposure.
export const LUMA_MASKING: f32 = 0.68;
export const CHROMA_MASKING: f32 = 0.15;

/** How closely a segment's step follows the worth of its errors. At 1, a step's error is worth the same in each. */
export const STEP_FOLLOWS: f32 = 0.77;

/** Set by eye. SSIMULACRA2 takes blockiness for texture, and scores best with no loop filter at all. */
export const FILTER_LEVEL_PER_STEP: f32 = 0.3;

/** A level that saves less than this is never a block's last. */
export const BITS_FOR_LAST_LEVEL: f32 = 2;
// Without the trellis: what a level costs, and what each step of it adds.
export const BITS_FOR_LEVEL: f32 = 3;
export const BITS_FOR_MAGNITUDE: f32 = 1.4;

// In estimates, the miss that a mode's rate is worth.
export const RATE_PRICE: f32 = 0.41;
/** The cost of splitting counts for this much more, since its errors are blockier. */
export const SPLIT_PENALTY: f32 = 1.07;
/** A macroblock that costs fewer bits than this is not worth trying to split. */
export const LEAST_BITS_TO_SPLIT: f32 = 60;
/** A macroblock whose estimate is over this, in bits, is split first. */
export const BUSY_BITS: f32 = 200;
