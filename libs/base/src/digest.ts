import { hash } from 'node:crypto';

/** Returns a 132-bit hash of a string or a JSON value. Stored rows contain these, so the algorithm must not change. */
export function computeDigest(value: unknown): string {
  return hash('sha256', typeof value === 'string' ? value : JSON.stringify(value), 'base64url').slice(0, 22);
}
