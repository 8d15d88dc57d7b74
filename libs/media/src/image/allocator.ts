/** The `mallopt` parameter, from glibc's malloc.h. */
const M_MMAP_THRESHOLD = -3;
const MMAP_THRESHOLD_BYTES = 2 ** 18;

/**
 * Makes glibc return large buffers to the system when they are freed. By default it raises this threshold to the largest
 * freed size, and then keeps an image's buffers in the arena of each thread that has decoded one.
 */
export function pinMmapThreshold(): void {
  const { emitWarning } = process;
  // Node's notice that FFI is experimental would appear in the JSON log.
  process.emitWarning = () => undefined;
  try {
    const mallopt = { arguments: ['i32', 'i32'], return: 'i32' } as const;
    using libc = process.getBuiltinModule('node:ffi').dlopen('libc.so.6', { mallopt });
    libc.functions.mallopt(M_MMAP_THRESHOLD, MMAP_THRESHOLD_BYTES);
  } catch {
    // The system has another C library, which needs no setting.
  } finally {
    process.emitWarning = emitWarning;
  }
}
