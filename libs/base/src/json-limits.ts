import { getErrorMessage, UserError } from './errors.ts';

export const MIB = 2 ** 20;

/** Maximum nesting depth of a JSON document. */
export const MAX_JSON_DEPTH = 100;

/** Maximum number of fields and array items in a JSON document. Bounds its memory, and its validation issues. */
export const MAX_JSON_VALUES = 100_000;

/** Maximum size of one update or message, as JSON. Telegram's largest are far below it. */
export const MAX_UPDATE_BYTES = MIB;

const [QUOTE, BACKSLASH, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT, COMMA] = Buffer.from('"\\[]{},');

/** Throws a `too_large` error if `depth`, the number of open objects and arrays, exceeds `maxDepth`. */
export function assertJsonDepth(depth: number, maxDepth: number): void {
  if (depth > maxDepth) throw new UserError('too_large', `JSON may be nested at most ${maxDepth} levels deep.`);
}

function assertValueCount(valueCount: number, maxValues: number): void {
  if (valueCount > maxValues)
    throw new UserError('too_large', `The input may contain at most ${maxValues} JSON values.`);
}

/** Parses UTF-8 JSON, with or without a BOM. The limits are enforced on the bytes, so a rejected input is never parsed. */
export function parseBoundedJson(json: Uint8Array, subject: string): unknown {
  let depth = 0;
  let valueCount = 1;
  let inString = false;
  for (let index = 0; index < json.length; index += 1) {
    const byte = json[index];
    if (byte === BACKSLASH) index += 1;
    else if (byte === QUOTE) inString = !inString;
    else if (inString) continue;
    else if (byte === COMMA) assertValueCount(++valueCount, MAX_JSON_VALUES);
    else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) assertJsonDepth(++depth, MAX_JSON_DEPTH);
    else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) depth -= 1;
  }
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(json));
  } catch (error) {
    throw new UserError('invalid', `${subject} is not valid JSON (${getErrorMessage(error)}).`);
  }
}

export interface ValueLimits {
  maxDepth?: number;
  maxValues?: number;
  /** Compared with the total length of the keys and strings. Default: no limit. */
  maxBytes?: number;
  /** The key of the strings that hold files. Any other string is limited to `MAX_UPDATE_BYTES`. */
  fileKey?: string;
}

/**
 * Enforces the limits on a value that is already in memory. A shared reference counts each time that it occurs, so a
 * cycle or an exponential expansion is rejected after at most `maxValues` steps.
 */
export function assertBoundedValue(root: unknown, limits: ValueLimits = {}): void {
  const { maxDepth = MAX_JSON_DEPTH, maxValues = MAX_JSON_VALUES, maxBytes = Infinity, fileKey } = limits;
  let valueCount = 0;
  let length = 0;
  const visit = (value: unknown, key: string, depth: number): void => {
    assertValueCount(++valueCount, maxValues);
    length += key.length + (typeof value === 'string' ? value.length : 0);
    if (length > maxBytes) throw new UserError('too_large', `The JSON may be at most ${maxBytes / MIB} MiB.`);
    if (typeof value === 'string' && value.length > MAX_UPDATE_BYTES && key !== fileKey)
      throw new UserError('too_large', `A string may be at most ${MAX_UPDATE_BYTES / MIB} MiB.`);
    if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return;
    assertJsonDepth(depth, maxDepth);
    if (Array.isArray(value)) for (const item of value) visit(item, '', depth + 1);
    else for (const name of Object.keys(value)) visit(Reflect.get(value, name), name, depth + 1);
  };
  visit(root, '', 1);
}
