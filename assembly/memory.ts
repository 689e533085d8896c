/**
 * Zeroed memory from the job's arena (src/wasm/arena.ts), aligned to 64 bytes and with 64 to spare on each side.
 * It is freed with the job, and past the job's limit it throws through the caller. Kernels never use `new`.
 */
export declare function allocate(bytes: usize): usize;

/** A zeroed instance of an `@unmanaged` class. */
// @inline
export function create<T>(): T {
  return changetype<T>(allocate(offsetof<T>()));
}

/** Where the constant tables end and the arena may begin. */
export function heapStart(): usize {
  return __heap_base;
}
