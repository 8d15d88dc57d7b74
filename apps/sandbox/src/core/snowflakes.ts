/** Returns a generator of increasing, timestamp-prefixed ids that exceed `Number.MAX_SAFE_INTEGER`. */
export function createSnowflakeGenerator(now: () => number, epoch: number, shift: bigint): () => string {
  let lastId = 0n;
  return () => {
    const timestampId = BigInt(Math.floor(now()) - epoch) << shift;
    lastId = timestampId > lastId ? timestampId : lastId + 1n;
    return String(lastId);
  };
}
