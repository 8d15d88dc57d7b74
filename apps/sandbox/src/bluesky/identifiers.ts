import { createHash } from 'node:crypto';

const BASE32 = 'abcdefghijklmnopqrstuvwxyz234567';
const SORTABLE_BASE32 = '234567abcdefghijklmnopqrstuvwxyz';

/** Matches a record key in the feed collections. */
export const TID = /^[2-7a-j][2-7a-z]{12}$/;

/** Matches a content id. */
export const CID = /^baf[a-z2-7]{56}$/;

/** The TID for a time in microseconds. */
export function createTid(micros: number): string {
  const digits = [...(BigInt(micros) << 10n).toString(32).padStart(13, '0')];
  return digits.map((digit) => SORTABLE_BASE32[Number.parseInt(digit, 32)]).join('');
}

/** The CID of a blob with this hex digest, as a PDS computes it. */
export const computeBlobCid = (sha256: string): string => `b${encodeBase32(Buffer.from(`01551220${sha256}`, 'hex'))}`;

/** Returns a well-formed CID that depends only on the record's content. It hashes JSON; a real PDS hashes CBOR. */
export function computeRecordCid(record: unknown): string {
  const sha256 = createHash('sha256').update(JSON.stringify(record, sortKeys)).digest('hex');
  return `b${encodeBase32(Buffer.from(`01711220${sha256}`, 'hex'))}`;
}

/** The DID of a handle. */
export const deriveDid = (handle: string): string =>
  `did:plc:${encodeBase32(createHash('sha256').update(handle).digest()).slice(0, 24)}`;

function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

function encodeBase32(bytes: Buffer): string {
  const characters: (string | undefined)[] = [];
  for (let bit = 0; bit < bytes.length * 8; bit += 5) {
    const pair = ((bytes[bit >> 3] ?? 0) << 8) | (bytes[(bit >> 3) + 1] ?? 0);
    characters.push(BASE32[(pair >> (11 - (bit & 7))) & 31]);
  }
  return characters.join('');
}
