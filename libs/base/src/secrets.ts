import { hash, timingSafeEqual } from 'node:crypto';

// Each pattern runs on every log line, so it starts at a rare character and never backtracks quadratically.
const BOT_TOKEN = /(?<=\d{5})(:|~|%3A)[\w-]{30,}/gi;
const JWT = /\beyJ[\w-]{8,1024}\.[\w-]{8,}\.[\w-]+/g;
const URL_PASSWORD = /(:\/\/[^\s:/@"]*:)[^\s/@"]+@/g;
const MASK = '[secret]';

/** Masking a shorter value would also mask parts of ordinary words, which would reveal the value. */
const MIN_SECRET_LENGTH = 6;

/** A character is shifted out of the rolling hash after `MIN_SECRET_LENGTH` steps. */
const HASH_SHIFT = 5;
const HASH_MASK = 2 ** (HASH_SHIFT * MIN_SECRET_LENGTH) - 1;
const FILTER_MASK = 2 ** 16 - 1;

/**
 * The registered secrets, by the rolling hash of their first `MIN_SECRET_LENGTH` characters, so that neither a search nor
 * a registration takes longer with thousands of accounts. Process-wide, for code that has no access to the configuration.
 */
const secretsByPrefix = new Map<number, Set<string>>();

/** A Bloom filter of those hashes, which saves a map lookup for most characters of a log line. */
const prefixFilter = new Uint8Array(FILTER_MASK + 1);

const rollHash = (previous: number, charCode: number): number => ((previous << HASH_SHIFT) ^ charCode) & HASH_MASK;

function hashPrefix(secret: string): number {
  let prefixHash = 0;
  for (let index = 0; index < MIN_SECRET_LENGTH; index++) prefixHash = rollHash(prefixHash, secret.charCodeAt(index));
  return prefixHash;
}

/** Makes `redactSecrets` mask every occurrence of `value`. */
export function registerSecret(value: string | undefined): void {
  if (!value || value.length < MIN_SECRET_LENGTH) return;
  // Log lines contain the JSON-escaped form.
  for (const secret of [value, JSON.stringify(value).slice(1, -1)]) {
    const prefixHash = hashPrefix(secret);
    prefixFilter[prefixHash & FILTER_MASK] = 1;
    secretsByPrefix.getOrInsertComputed(prefixHash, () => new Set()).add(secret);
  }
}

/** For another thread, which has its own index. */
export const listSecrets = (): string[] => [...secretsByPrefix.values()].flatMap((secrets) => [...secrets]);

/** Removes a replaced token, so that the index does not grow with each token refresh. */
export function unregisterSecret(value: string): void {
  const prefixHash = hashPrefix(value);
  const secrets = secretsByPrefix.get(prefixHash);
  if (secrets?.delete(value) && secrets.size === 0) secretsByPrefix.delete(prefixHash);
}

function maskRegisteredSecrets(text: string): string {
  let masked = '';
  let maskedUntil = 0;
  for (let index = 0, prefixHash = 0; index < text.length; index++) {
    prefixHash = rollHash(prefixHash, text.charCodeAt(index));
    const start = index + 1 - MIN_SECRET_LENGTH;
    const candidates =
      start >= maskedUntil && prefixFilter[prefixHash & FILTER_MASK] && secretsByPrefix.get(prefixHash);
    if (!candidates) continue;
    // The longest match, because one secret may contain another.
    let length = 0;
    for (const secret of candidates)
      if (secret.length > length && text.startsWith(secret, start)) length = secret.length;
    if (length === 0) continue;
    masked += text.slice(maskedUntil, start) + MASK;
    maskedUntil = start + length;
  }
  return masked + text.slice(maskedUntil);
}

/** Masks every registered secret, and any text in the format of a bot token, a JWT or a URL's password. */
export function redactSecrets(text: string): string {
  return maskRegisteredSecrets(text)
    .replace(BOT_TOKEN, `$1${MASK}`)
    .replace(JWT, MASK)
    .replace(URL_PASSWORD, `$1${MASK}@`);
}

/** Compares in constant time. Returns false if either value is undefined or empty. */
export function isSameSecret(candidate: string | undefined, secret: string | undefined): boolean {
  return (
    !!candidate && !!secret && timingSafeEqual(hash('sha256', candidate, 'buffer'), hash('sha256', secret, 'buffer'))
  );
}
