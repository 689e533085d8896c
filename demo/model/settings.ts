// What the visitor has chosen, and the pipeline that it stands for.
import { computed, signal } from "@preact/signals";
import { type CompressOptions, pipeline, type ResizeOptions } from "pixmill";

/** In the order in which they apply. At `neutral` a filter changes nothing, and is left out. */
export const FILTERS = {
  brightness: { min: 0.2, max: 1.8, step: 0.01, neutral: 1 },
  contrast: { min: 0.2, max: 1.8, step: 0.01, neutral: 1 },
  saturation: { min: 0, max: 2, step: 0.01, neutral: 1 },
  vibrance: { min: -1, max: 1, step: 0.01, neutral: 0 },
  sepia: { min: 0, max: 1, step: 0.01, neutral: 0 },
  sharpen: { min: 0, max: 3, step: 0.1, neutral: 0 },
  blur: { min: 0, max: 20, step: 0.5, neutral: 0 },
};

export type Filter = keyof typeof FILTERS;
export const FILTER_NAMES = Object.keys(FILTERS) as Filter[];

export interface Settings extends Record<Filter, number> {
  width?: number;
  height?: number;
  fit: "inside" | "cover";
  format: "auto" | "jpeg" | "png" | "webp" | "avif";
  quality: number;
  palette: boolean;
  maxKilobytes?: number;
}

const DEFAULT_QUALITY = 80;

export const NO_FILTERS = Object.fromEntries(FILTER_NAMES.map((name) => [name, FILTERS[name].neutral])) as Record<
  Filter,
  number
>;

export const settings = signal<Settings>({
  width: 1920,
  height: 1920,
  fit: "inside",
  format: "webp",
  quality: DEFAULT_QUALITY,
  palette: false,
  ...NO_FILTERS,
});

export function change(changes: Partial<Settings>): void {
  settings.value = { ...settings.value, ...changes };
}

export function resizeOptions({ width, height, fit }: Settings): ResizeOptions | undefined {
  if (!width && !height) return undefined;
  return { width, height, fit: width && height && fit === "cover" ? fit : undefined };
}

/** The default quality goes unsaid, since naming one waives the promise that a file never grows. */
function compressOptions({ format, quality, palette, maxKilobytes }: Settings): CompressOptions {
  return {
    format: format === "auto" ? undefined : format,
    quality: format === "png" || quality === DEFAULT_QUALITY ? undefined : quality,
    palette: (format === "png" && palette) || undefined,
    maxBytes: maxKilobytes && maxKilobytes * 1000,
  };
}

function stagesOf(chosen: Settings) {
  const resize = resizeOptions(chosen);
  const filters = FILTER_NAMES.filter((name) => chosen[name] !== FILTERS[name].neutral).map((name) => ({
    [name]: name === "sharpen" ? { amount: chosen[name] } : chosen[name],
  }));
  return [...(resize ? [{ resize }] : []), ...filters, { compress: compressOptions(chosen) }, "tag"];
}

/** Text, so that a change of settings that leaves the stages as they were starts no work. */
const stages = computed(() => JSON.stringify(stagesOf(settings.value)));

export const job = computed(() => pipeline(stages.value));
