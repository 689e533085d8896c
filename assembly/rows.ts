/** Copies a rectangle of bytes. */
export function copyRows(to: usize, toStride: usize, from: usize, fromStride: usize, bytes: usize, rows: usize): void {
  for (let row: usize = 0; row < rows; row++) memory.copy(to + row * toStride, from + row * fromStride, bytes);
}
