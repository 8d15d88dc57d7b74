const ITEM_START = /[ \t\r\n]*,[ \t\r\n]*(?=\{)/y;
/** Stops at a bracket outside a string, or at a string that the text does not close. */
const UNTIL_BRACKET = /(?:[^"{}[\]]+|"[^"\\]*(?:\\.[^"\\]*)*")*/y;
/** A deeper item is left to the streaming parser, which enforces the depth limit. */
const MAX_ITEM_DEPTH = 32;

/** An object in a JSON array, with the indexes of its first character and of the one after its last. */
export interface ArrayItem {
  value: unknown;
  start: number;
  end: number;
}

/**
 * Parses the object that follows the array item which ends at `index`, several times as fast as a streaming parser.
 * That parser need not see it, because it is in the same state after either item. Returns undefined unless `text` has
 * a complete and valid object there.
 */
export function parseNextItem(text: string, index: number): ArrayItem | undefined {
  ITEM_START.lastIndex = index;
  if (!ITEM_START.test(text)) return undefined;
  const start = ITEM_START.lastIndex;
  const end = findValueEnd(text, start);
  const value = end === undefined ? undefined : tryParseJson(text.slice(start, end));
  return end === undefined || value === undefined ? undefined : { value, start, end };
}

export const isJsonObject = (value: unknown): boolean =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function findValueEnd(text: string, start: number): number | undefined {
  for (let index = start, depth = 0; depth < MAX_ITEM_DEPTH; index = UNTIL_BRACKET.lastIndex) {
    const bracket = text[index];
    if (bracket === undefined || bracket === '"') break;
    depth += bracket === '{' || bracket === '[' ? 1 : -1;
    if (depth === 0) return index + 1;
    UNTIL_BRACKET.lastIndex = index + 1;
    UNTIL_BRACKET.test(text);
  }
  return undefined;
}
