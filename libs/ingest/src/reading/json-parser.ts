import type { JSONParser, JSONParserOptions } from '@streamparser/json';
import { assertJsonDepth } from '@tgmirror/base';
import { MAX_UPDATE_DEPTH } from '../update.ts';

/** Allows for the arrays and responses that wrap an update or a message. */
const WRAPPING_DEPTH = 5;

/** Without a buffer, the parser decodes non-ASCII text in many small calls. */
const STRING_BUFFER_BYTES = 64 * 1024;

/** A streaming parser that rejects deep nesting early. Calls `onOpen` with the depth of each object and array. */
export async function createJsonParser(
  options: JSONParserOptions,
  onOpen?: (depth: number) => void,
): Promise<JSONParser> {
  const { JSONParser, TokenType } = await import('@streamparser/json');
  const parser = new JSONParser({ ...options, stringBufferSize: STRING_BUFFER_BYTES });
  let depth = 0;
  parser.onToken = ({ token }) => {
    if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) depth -= 1;
    if (token !== TokenType.LEFT_BRACE && token !== TokenType.LEFT_BRACKET) return;
    depth += 1;
    assertJsonDepth(depth - WRAPPING_DEPTH, MAX_UPDATE_DEPTH);
    onOpen?.(depth);
  };
  return parser;
}

/** The parser's error message, without the parts that describe its internal state. */
export function describeSyntaxError(error: unknown): string {
  const message = error instanceof Error ? error.message : '';
  if (/ended/i.test(message)) return 'unexpected end of input';
  return message
    .replace(/ (at (chunk )?position|in state) [\s\S]*/, '')
    .replace(/^U/, 'u')
    .slice(0, 80);
}
