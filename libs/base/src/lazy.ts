/** Returns a function that calls `createValue` on its first call, and returns the cached result afterwards. */
export function lazy<T>(createValue: () => T): () => T {
  let cached: { value: T } | undefined;
  return () => {
    cached ??= { value: createValue() };
    return cached.value;
  };
}
