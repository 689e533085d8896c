// Chooses a predictor for each tile, and subtracts what it predicts (RFC 9649, 3.5.1).
import { OPAQUE_BLACK, tilesAcross } from "../format";
import { BLACK_MODE, LEFT_MODE, predict, TOP_MODE } from "../predictors";
import { sumOfLanes } from "./histogram";
import { RESIDUAL_BIT, residualCost } from "./residual-cost";

const MODES: u32 = 14;
/** About what it costs for a tile's mode to differ from that on its left, or that above. */
const CHANGE_COST: u32 = 6 * RESIDUAL_BIT;

// @inline
function subtract(mode: u32, to: usize, from: usize, end: usize, stride: u32): void {
  for (; from < end; from += 16, to += 16) {
    v128.store(to, i8x16.sub(v128.load(from), predict(mode, v128.load(from - 4), from - stride)));
  }
}

function subtractPredictions(mode: u32, to: usize, from: usize, end: usize, stride: u32): void {
  if (mode == 1) subtract(1, to, from, end, stride);
  else if (mode == 2) subtract(2, to, from, end, stride);
  else if (mode == 11) subtract(11, to, from, end, stride);
  else if (mode == 12) subtract(12, to, from, end, stride);
  else if (mode == 13) subtract(13, to, from, end, stride);
  else if (mode == 10) subtract(10, to, from, end, stride);
  else if (mode == 7) subtract(7, to, from, end, stride);
  else if (mode == 5) subtract(5, to, from, end, stride);
  else if (mode == 6) subtract(6, to, from, end, stride);
  else if (mode == 3) subtract(3, to, from, end, stride);
  else if (mode == 4) subtract(4, to, from, end, stride);
  else if (mode == 8) subtract(8, to, from, end, stride);
  else if (mode == 9) subtract(9, to, from, end, stride);
  else subtract(BLACK_MODE, to, from, end, stride);
}

/** Adds the cost of a row of residuals to one mode's u32 for each tile. */
function addCosts(costs: usize, residuals: usize, stride: u32, tileBytes: u32): void {
  v128.store(residuals + stride, i32x4.splat(0));
  for (let offset: u32 = 0; offset < stride; costs += MODES * 4) {
    let sums = i16x8.splat(0);
    for (const end = min(stride, offset + tileBytes); offset < end; offset += 16) {
      sums = i16x8.add(sums, residualCost(v128.load(residuals + offset)));
    }
    store<u32>(costs, load<u32>(costs) + sumOfLanes(i32x4.extadd_pairwise_i16x8_s(sums)));
  }
}

// @inline
function cheapestMode(costs: usize, modes: u32, rowStep: u32, left: u32, above: u32): u32 {
  let best: u32 = 0;
  let lowest = u32.MAX_VALUE;
  for (; modes; modes &= modes - 1) {
    const mode = ctz(modes);
    const cost = load<u32>(costs + mode * 4) * rowStep + (u32(mode != left) + u32(mode != above)) * CHANGE_COST;
    best = select(mode, best, cost < lowest);
    lowest = min(cost, lowest);
  }
  return best;
}

/**
 * Predicts one row of tiles, from the image at `from` into that at `to`, and notes the modes in `tiles`. It tries those
 * whose bits are set in `modes`, on every `rowStep`th row. `costs` is scratch, with 64 bytes for each tile of a row.
 */
export function applyPredictors(
  to: usize,
  from: usize,
  width: u32,
  top: u32,
  bottom: u32,
  tiles: usize,
  tileBits: u32,
  modes: u32,
  rowStep: u32,
  costs: usize,
): void {
  const stride = width * 4;
  const across = tilesAcross(width, tileBits);
  const tileBytes: u32 = 4 << tileBits;
  memory.fill(costs, 0, across * MODES * 4);
  for (let y = max<u32>(top, 1); y < bottom; y += rowStep) {
    const row = from + y * stride;
    for (let left = modes; left; left &= left - 1) {
      subtractPredictions(ctz(left), to + top * stride, row, row + stride, stride);
      addCosts(costs + ctz(left) * 4, to + top * stride, stride, tileBytes);
    }
  }

  const chosen = tiles + (top >> tileBits) * across * 4;
  for (let column: u32 = 0, mode: u32 = LEFT_MODE; column < across; column++) {
    const above: u32 = top ? load<u8>(chosen + (column - across) * 4, 1) : mode;
    mode = cheapestMode(costs + column * MODES * 4, modes, rowStep, column ? mode : above, above);
    store<u32>(chosen + column * 4, OPAQUE_BLACK | (mode << 8));
  }

  for (let y = top; y < bottom; y++) {
    const row = from + y * stride;
    const output = to + y * stride;
    for (let offset: u32 = 0, tile = chosen; offset < stride; offset += tileBytes, tile += 4) {
      const end = row + min(stride, offset + tileBytes);
      subtractPredictions(y ? load<u8>(tile, 1) : LEFT_MODE, output + offset, row + offset, end, y ? stride : 0);
    }
    const first = y ? predict(TOP_MODE, v128.load(row), row - stride) : i32x4.splat(OPAQUE_BLACK);
    v128.store32_lane(output, i8x16.sub(v128.load(row), first), 0);
  }
}
