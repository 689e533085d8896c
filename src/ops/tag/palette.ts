import { AXES, type Cluster, clusterOf } from "./colors.ts";
import type { Swatch } from "./miniature.ts";
import { type ColorName, nameOf } from "./names.ts";

export interface PaletteColor {
  /** As `#rrggbb`. */
  color: string;
  name: ColorName;
  /** Of all that is not transparent, from 0 to 1. */
  share: number;
}

const MOST_COLORS = 6;
/** A cluster is one colour if splitting it would gain less than this, in squared levels over the whole picture. */
const LEAST_ERROR = 12;
/** A smaller share than this is mostly the blend along an edge. */
const LEAST_SHARE = 0.005;

const errorOf = ({ share, variances }: Cluster) => share * Math.max(...variances);

/** Cuts across the widest axis, then lets each colour go to the nearer half, so that no one colour is cut in two. */
function split(cluster: Cluster): Cluster[] {
  const along = AXES[cluster.variances.indexOf(Math.max(...cluster.variances))];
  const halves = (middle: number) => {
    const [lower, upper]: Swatch[][] = [[], []];
    for (const swatch of cluster.swatches) (along(swatch) < middle ? lower : upper).push(swatch);
    return [clusterOf(lower), clusterOf(upper)];
  };
  const [lower, upper] = halves(along(cluster));
  return halves((along(lower) + along(upper)) / 2);
}

const hexOf = ({ red, green, blue }: Swatch) =>
  `#${[red, green, blue].map((level) => Math.round(level).toString(16).padStart(2, "0")).join("")}`;

/** The main colours, largest share first. */
export function paletteOf(all: Cluster): PaletteColor[] {
  const clusters = [all];
  while (clusters.length < MOST_COLORS && errorOf(clusters[0]) > LEAST_ERROR) {
    clusters.splice(0, 1, ...split(clusters[0]));
    clusters.sort((a, b) => errorOf(b) - errorOf(a));
  }
  return clusters
    .filter(({ share }) => share >= LEAST_SHARE)
    .sort((a, b) => b.share - a.share)
    .map((cluster) => ({
      color: hexOf(cluster),
      name: nameOf(cluster),
      share: Math.round(cluster.share * 1000) / 1000,
    }));
}
