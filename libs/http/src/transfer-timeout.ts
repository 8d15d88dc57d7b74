import { MINUTE, SECOND } from '@tgmirror/base';

const BASE_TIMEOUT_MS = 5 * MINUTE;

/** About 2 Mbit/s. */
const MIN_BYTES_PER_SECOND = 250_000;

/** The timeout for moving a file of `size` bytes: about 6 minutes for 20 MB, and 2 hours 20 minutes for 2 GB. */
export const getTransferTimeoutMs = (size = 0): number =>
  BASE_TIMEOUT_MS + Math.ceil(size / MIN_BYTES_PER_SECOND) * SECOND;
