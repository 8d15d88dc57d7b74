/** Returns a function that calls `callback` at once, or else once when `intervalMs` has passed since the last call. */
export function throttleCalls(callback: () => void, intervalMs: number): () => void {
  let state: 'idle' | 'waiting' | 'requested' = 'idle';
  const runCallback = (): void => {
    state = 'waiting';
    setTimeout(() => {
      if (state === 'requested') runCallback();
      else state = 'idle';
    }, intervalMs).unref();
    callback();
  };
  return () => {
    if (state === 'idle') runCallback();
    else state = 'requested';
  };
}
