/** The weights of each output sample add up to exactly `1 << WEIGHT_BITS`. */
export declare const WEIGHT_BITS = 14;
/** Between the two passes a sample is 16 bits, of which this many are a fraction. */
export declare const FRACTION_BITS = 6;
/** Entries in a kernel's curve for each sample of distance. */
export declare const CURVE_STEPS = 256;
export declare const ACROSS_UNCHANGED = 0;
export declare const ACROSS_DOUBLED = 1;
export declare const ACROSS_SAMPLES = 2;
export declare const ACROSS_PIXELS = 3;
/** Pixels whose colour is weighted by alpha. */
export declare const ACROSS_TRANSLUCENT = 4;
