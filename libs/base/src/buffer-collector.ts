import { lazy } from './lazy.ts';

const CHECK_INTERVAL_MS = 20;

/** V8's own threshold is 64 MB for each thread, which the allocator then keeps. */
const MAX_GROWTH_BYTES = 6 * 2 ** 20;

const v8 = lazy(() => process.getBuiltinModule('node:v8'));

let collector: NodeJS.GCFunction | undefined;

/** The flag is process-wide, so the result is undefined if another thread has reset it meanwhile. */
function createCollector(): NodeJS.GCFunction | undefined {
  v8().setFlagsFromString('--expose-gc');
  const created = process.getBuiltinModule('node:vm').runInNewContext('globalThis.gc');
  // The compile cache is valid only for the flags that wrote it.
  v8().setFlagsFromString('--no-expose-gc');
  return created;
}

let holderCount = 0;
let timer: NodeJS.Timeout | undefined;
let lowestBytes = Infinity;

function collectIfGrown(): void {
  const bytes = v8().getHeapStatistics().external_memory;
  lowestBytes = Math.min(lowestBytes, bytes);
  if (bytes - lowestBytes < MAX_GROWTH_BYTES) return;
  collector ??= createCollector();
  collector?.({ type: 'minor' });
}

/**
 * Frees this thread's dead buffers early, until the returned function is called. Streaming allocates a buffer for each
 * chunk, and too little else to cause a garbage collection.
 */
export function startBufferCollection(): () => void {
  if (holderCount++ === 0) timer = setInterval(collectIfGrown, CHECK_INTERVAL_MS).unref();
  return () => {
    if (--holderCount > 0) return;
    clearInterval(timer);
    lowestBytes = Infinity;
  };
}
