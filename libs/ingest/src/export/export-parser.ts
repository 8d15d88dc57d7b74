import type { JSONParser, ParsedElementInfo } from '@streamparser/json';
import { isJsonObject, parseNextItem } from '../reading/array-items.ts';
import { createJsonParser } from '../reading/json-parser.ts';

const CHAT_PATHS = ['$', '$.chats.list.*', '$.left_chats.list.*'];
const VALUE_PATHS = CHAT_PATHS.flatMap((chat) =>
  ['name', 'type', 'id', 'messages.*'].map((field) => `${chat}.${field}`),
);

/** The chat's name, type and id. Each is undefined until it is parsed. */
export type RawChatHeader = Record<string, unknown>;

export interface ExportEntry {
  /** The chat's keys within the export, joined by dots. Empty for an export of one chat. */
  chatPath: string;
  /** The index in the chat's `messages`. */
  index: number;
  message: unknown;
}

/** Extracts the messages and chat headers from the text of an export. */
export class ExportParser {
  readonly #parser: JSONParser;
  readonly #headers: Map<string, RawChatHeader>;
  readonly #entries: ExportEntry[] = [];
  #lastEntry: ExportEntry | undefined;
  /** The streaming parser's last character closed a message in an array. */
  #isAfterMessage = false;

  /** The parser adds each chat's fields to `headers`, by chat path. */
  static async create(headers: Map<string, RawChatHeader>): Promise<ExportParser> {
    return new ExportParser(await createJsonParser({ paths: VALUE_PATHS, keepStack: false }), headers);
  }

  private constructor(parser: JSONParser, headers: Map<string, RawChatHeader>) {
    this.#parser = parser;
    this.#headers = headers;
    parser.onValue = (element) => this.#onValue(element);
  }

  /** Returns the messages that `text` completes. Only those that span two calls need the streaming parser. */
  write(text: string): ExportEntry[] {
    for (let start = 0; start < text.length;) {
      const end = text.indexOf('}', start) + 1 || text.length;
      this.#isAfterMessage = false;
      this.#parser.write(text.slice(start, end));
      start = this.#readMessages(text, end);
    }
    return this.#entries.splice(0);
  }

  /** Throws if the document is incomplete. */
  end(): void {
    if (!this.#parser.isEnded) this.#parser.end();
  }

  #onValue({ value, key, stack }: ParsedElementInfo): void {
    const chatPath = stack.length > 2 ? `${stack[1]?.key}.list.${stack[3]?.key}` : '';
    if (stack.at(-1)?.key !== 'messages') {
      this.#headers.set(chatPath, { ...this.#headers.get(chatPath), [String(key)]: value });
      return;
    }
    this.#isAfterMessage = typeof key === 'number' && isJsonObject(value);
    this.#add(chatPath, value);
  }

  /** Reads the complete messages from `start` on. Returns the index after the last. */
  #readMessages(text: string, start: number): number {
    let index = start;
    while (this.#isAfterMessage && this.#lastEntry) {
      const item = parseNextItem(text, index);
      if (!item) break;
      this.#add(this.#lastEntry.chatPath, item.value);
      index = item.end;
    }
    return index;
  }

  #add(chatPath: string, message: unknown): void {
    const index = this.#lastEntry?.chatPath === chatPath ? this.#lastEntry.index + 1 : 0;
    this.#lastEntry = { chatPath, index, message };
    this.#entries.push(this.#lastEntry);
  }
}
