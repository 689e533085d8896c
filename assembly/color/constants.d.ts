/** A step of `adjustRows` is its kind and then its numbers. */
export declare const STEP_FLOATS = 13;
/** Three rows, each of three weights and an offset. */
export declare const MATRIX_STEP = 0;
/** One such row, which gives luminance, and then the amount. */
export declare const VIBRANCE_STEP = 1;
/** A profile's first stage has a table for each channel, with an entry of this size for each 8-bit value. */
export declare const ENTRY_BYTES = 16;
/** Later curves are sampled this finely. It is a multiple of 255, so a curve of 256 points is met exactly. */
export declare const TONE_STEPS = 4080;
/** Linear light is rounded this finely, which is 0.4 of a level where sRGB is steepest. */
export declare const LINEAR_STEPS = 8192;
