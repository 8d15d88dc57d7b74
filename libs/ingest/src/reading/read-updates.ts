import type { JSONParser, ParsedElementInfo } from '@streamparser/json';
import { MAX_UPDATE_BYTES, UserError } from '@tgmirror/base';
import type { Update } from '@tgmirror/telegram';
import { parseUpdate } from '../update.ts';
import { isJsonObject, parseNextItem, tryParseJson } from './array-items.ts';
import { type Chunks, decodeUtf8Chunks } from './decode-utf8.ts';
import { createJsonParser, describeSyntaxError } from './json-parser.ts';

/** A longer line is not buffered, but passed to the streaming parser. */
const MAX_BUFFERED_LINE_LENGTH = 128 * 1024;
/** The streaming parser receives text up to one of these at a time: it can end an array item or a line. */
const PIECE_END = /[}\n]|$/g;

/**
 * Reads one update or bare message, an array, JSON Lines, a getUpdates response, or a sequence of these, and yields the
 * validated updates of each chunk. At an invalid update, yields the earlier ones and throws an error with the line.
 */
export async function* readUpdates(chunks: Chunks): AsyncGenerator<Update[]> {
  const reader = new UpdateReader();
  let remainder = '';
  try {
    for await (const text of decodeUtf8Chunks(chunks)) {
      const buffered = remainder + text;
      const lineStart = buffered.lastIndexOf('\n') + 1;
      const end = buffered.length - lineStart > MAX_BUFFERED_LINE_LENGTH ? buffered.length : lineStart;
      remainder = buffered.slice(end);
      await reader.read(buffered.slice(0, end));
      yield reader.updates.splice(0);
    }
    await reader.read(`${remainder}\n`);
    reader.end();
  } catch (error) {
    yield reader.updates;
    throw error;
  }
  yield reader.updates;
}

const toArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : [value]);

/** The updates in `value`: the value itself, the items of an array, or the result of a Bot API response. */
export function unwrapUpdates(value: unknown): unknown[] {
  if (typeof value !== 'object' || value === null || !('ok' in value)) return toArray(value);
  if ('result' in value) return toArray(value.result);
  const description = 'description' in value ? `: ${String(value.description).slice(0, 200)}` : '';
  throw new UserError('invalid', `The input is an error response from Telegram, and has no updates${description}`);
}

/** Parses complete lines and array items with `JSON.parse`, which is much faster, and the rest with a streaming parser. */
class UpdateReader {
  readonly updates: Update[] = [];
  #parser: JSONParser | undefined;
  #line = 1;
  /** The line on which the open object or array of each depth began. Empty between values. */
  readonly #openedAt: number[] = [];
  #listDepth = 0;
  #unfinishedLength = 0;
  /** The streaming parser's last character closed an object in an array of updates. */
  #isAfterItem = false;

  async read(text: string): Promise<void> {
    for (let start = this.#readLines(text, 0); start < text.length;) {
      this.#parser ??= await this.#createParser();
      PIECE_END.lastIndex = start;
      const end = (PIECE_END.exec(text)?.index ?? text.length) + 1;
      this.#stream(this.#parser, text.slice(start, end));
      start = text[end - 1] === '\n' ? this.#readLines(text, end) : this.#readItems(text, end);
    }
  }

  /** Reads the lines from `start` on that are each empty or a complete value. Returns the index after the last. */
  #readLines(text: string, start: number): number {
    let index = start;
    while (this.#openedAt.length === 0) {
      const end = text.indexOf('\n', index);
      if (end < 0) break;
      const line = text.slice(index, end).trim();
      const value = line.startsWith('{') || line.startsWith('[') ? tryParseJson(line) : undefined;
      if (value !== undefined) this.#add(value, this.#line);
      else if (line !== '') break;
      this.#line += 1;
      index = end + 1;
    }
    return index;
  }

  /** Reads the complete array items from `start` on. Returns the index after the last. */
  #readItems(text: string, start: number): number {
    let index = start;
    while (this.#isAfterItem) {
      const item = parseNextItem(text, index);
      if (!item) break;
      this.#line += countLineBreaks(text.slice(index, item.start));
      this.#add(item.value, this.#line);
      this.#line += countLineBreaks(text.slice(item.start, item.end));
      index = item.end;
    }
    return index;
  }

  #stream(parser: JSONParser, text: string): void {
    this.#isAfterItem = false;
    this.#unfinishedLength += text.length;
    try {
      parser.write(text);
      if (this.#unfinishedLength > MAX_UPDATE_BYTES) {
        throw new UserError('too_large', 'An update may be at most 1 MiB of JSON.');
      }
    } catch (error) {
      throw this.#toLineError(error, this.#getUpdateStartLine());
    }
    if (text.endsWith('\n')) this.#line += 1;
  }

  end(): void {
    if (this.#openedAt.length === 0) return;
    throw this.#toLineError(
      new UserError('invalid', 'The input ends in the middle of this JSON.'),
      this.#getUpdateStartLine(),
    );
  }

  async #createParser(): Promise<JSONParser> {
    const parser = await createJsonParser({ separator: '', paths: ['$', '$.*', '$.result.*'] }, (depth) => {
      this.#openedAt[depth - 1] = this.#line;
    });
    parser.onValue = (element) => this.#onValue(element);
    return parser;
  }

  /** Array items are removed as they are parsed, so an array can be of any length. */
  #onValue({ value, parent, stack }: ParsedElementInfo): void {
    if (Array.isArray(parent)) parent.pop();
    else if (stack.length > 0) return;
    const [line = this.#line] = this.#openedAt.splice(stack.length);
    this.#listDepth = stack.length;
    this.#unfinishedLength = 0;
    this.#isAfterItem = stack.length > 0 && isJsonObject(value);
    this.#add(value, line);
  }

  #getUpdateStartLine(): number {
    return this.#openedAt[this.#listDepth] ?? this.#line;
  }

  #add(value: unknown, line: number): void {
    try {
      for (const item of unwrapUpdates(value)) this.updates.push(parseUpdate(item));
    } catch (error) {
      throw this.#toLineError(error, line);
    }
  }

  #toLineError(error: unknown, line: number): UserError {
    if (error instanceof UserError) {
      return 'line' in error.details ? error : new UserError(error.code, `line ${line}: ${error.message}`, { line });
    }
    const where = line === this.#line ? '' : ` on line ${this.#line}`;
    return new UserError('invalid', `line ${line}: This is not valid JSON (${describeSyntaxError(error)}${where}).`, {
      line,
    });
  }
}

function countLineBreaks(text: string): number {
  let count = 0;
  for (let index = text.indexOf('\n'); index >= 0; index = text.indexOf('\n', index + 1)) count += 1;
  return count;
}
