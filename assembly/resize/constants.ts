/** The weights of each output sample add up to exactly `1 << WEIGHT_BITS`. */
export const WEIGHT_BITS = 14;
/** Between the two passes a sample is 16 bits, of which this many are a fraction. */
export const FRACTION_BITS = 6;
/** Entries in a kernel's curve for each sample of distance. */
export const CURVE_STEPS = 256;

// What a plane's horizontal pass is.
export const ACROSS_UNCHANGED = 0;
export const ACROSS_DOUBLED = 1;
export const ACROSS_SAMPLES = 2;
export const ACROSS_PIXELS = 3;
