// The encoder's free parameters, fitted to SSIMULACRA2 and PSNR on photographs.

/** The bits that an error of one step is worth, in a low frequency of a typical macroblock's luma. */
export const BITS_PER_SQUARED_STEP: f32 = 10;

// How much errors elsewhere show, next to that. Each higher frequency shows less than the one before, by a factor.
export const LUMA_DC_WEIGHT: f32 = 2;
export const LUMA_FALLOFF: f32 = 0.65;
export const DC_BLOCK_DC_WEIGHT: f32 = 4;
export const DC_BLOCK_AC_WEIGHT: f32 = 2.8;
export const CHROMA_DC_WEIGHT: f32 = 3.6;
export const CHROMA_AC_WEIGHT: f32 = 1.3;
export const CHROMA_FALLOFF: f32 = 1;

// The other steps, next to that of luma's AC, before the format's own scaling.
export const LUMA_DC_STEP: f32 = 0.9;
export const DC_BLOCK_DC_STEP: f32 = 0.6;
export const DC_BLOCK_AC_STEP: f32 = 0.75;
export const CHROMA_DC_STEP: f32 = 0.7;
export const CHROMA_AC_STEP: f32 = 1.2;

// Texture hides errors. Exposure is 1 for a flat macroblock, and halves where the variance is this.
export const HIDING_VARIANCE: f32 = 10;
export const LEAST_EXPOSURE: f32 = 0.025;
export const TYPICAL_EXPOSURE: f32 = 0.4;
// An error's worth grows as these powers of exposure.
export const LUMA_MASKING: f32 = 0.6;
export const CHROMA_MASKING: f32 = 0.35;

// The step of the smoothest segment, next to the typical step, and from each segment to the next.
export const FINEST_STEP: f32 = 0.66;
export const SEGMENT_RATIO: f32 = 1.4;

export const FILTER_LEVEL_PER_STEP: f32 = 0.2;
export const FILTER_SHARPNESS: f32 = 0;

// Without the trellis: the bits that lowering a level of 1 usually saves, and lowering a higher one.
export const BITS_SAVED_FROM_ONE: f32 = 3.5;
export const BITS_SAVED_FROM_MORE: f32 = 1.5;

// In estimates, the roughness that a mode's rate is worth.
export const LUMA_RATE_PRICE: f32 = 0.42;
export const CHROMA_RATE_PRICE: f32 = 0.7;
// A mode is not tried if its estimate is more than this many times the best.
export const WHOLE_MARGIN: f32 = 1.15;
export const SUBBLOCK_MARGIN: f32 = 1.25;
/** Splitting must bring the cost down to this share, since its modes are harder on later macroblocks. */
export const SPLIT_GAIN: f32 = 0.93;
/** A macroblock that costs fewer bits than this is not worth trying to split. */
export const LEAST_BITS_TO_SPLIT: f32 = 20;
