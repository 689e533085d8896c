export const SAMPLE_NAMES = [
  "lake-at-dusk.jpg",
  "balloons.jpg",
  "aurora.jpg",
  "dunes.jpg",
  "misty-forest.jpg",
  "city-lights.jpg",
  "dahlia.png",
] as const;

export type SampleName = (typeof SAMPLE_NAMES)[number];
