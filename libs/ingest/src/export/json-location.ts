import { createJsonParser } from '../reading/json-parser.ts';

export type JsonPath = readonly PropertyKey[];

export interface JsonLocation {
  /** Counted from 1. */
  line: number;
  /** The last object key before this location. */
  field?: string;
}

/**
 * Finds where the first of the values at `paths` ends in a JSON text, or else the first syntax error. It parses line by
 * line, which is too slow for anything but an error message.
 */
export async function locateInJson(chunks: AsyncIterable<string>, paths: JsonPath[] = []): Promise<JsonLocation> {
  const location: JsonLocation = { line: 1 };
  let isFound = false;
  let previousToken: unknown;
  const parser = await createJsonParser({ keepStack: false, paths: paths.map((path) => ['$', ...path].join('.')) });
  parser.onToken = (token) => {
    if (token.value === ':' && typeof previousToken === 'string') location.field = previousToken;
    previousToken = token.value;
  };
  parser.onValue = () => {
    isFound = true;
  };
  for await (const chunk of chunks) {
    for (const line of chunk.split(/(?<=\n)/)) {
      try {
        parser.write(line);
      } catch {
        return location;
      }
      if (isFound) return location;
      if (line.endsWith('\n')) location.line += 1;
    }
  }
  return location;
}
