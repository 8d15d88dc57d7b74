/**
 * Large enough to amortize a commit, and small enough to block other writers for only about 200 ms. A mirrored update
 * takes several times as long as one that is only stored.
 */
export const BATCH_SIZE = { mirrored: 500, stored: 2000 };

/** Ends a batch of long messages sooner, since its time and memory grow with the total length of their JSON. */
export const MAX_BATCH_LENGTH = 1_000_000;
