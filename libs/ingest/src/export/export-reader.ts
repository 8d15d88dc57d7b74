import { parseOrThrow, UserError } from '@tgmirror/base';
import { createSearchEntry, type SearchEntry } from '@tgmirror/store';
import type { Chat } from '@tgmirror/telegram';
import * as z from 'zod';
import { BATCH_SIZE, MAX_BATCH_LENGTH } from '../batch-size.ts';
import { ExportFile } from './export-file.ts';
import { type ConvertedMessage, convertExportMessage } from './export-message.ts';
import type { ExportEntry } from './export-parser.ts';
import { convertExportChat } from './export-peers.ts';
import { headerSchema, messageSchema } from './export-schema.ts';
import type { ExportSource, ImportSummary } from './import-types.ts';
import { AlbumDetector } from './inferred-albums.ts';

const splitChatPath = (chatPath: string): string[] => (chatPath ? chatPath.split('.') : []);

/** A converted message, in the form that is cheapest to pass between threads. */
export interface EncodedMessage extends Omit<ConvertedMessage, 'message'> {
  payload: string;
  searchEntry: SearchEntry;
}

/** The reply to a `chat` step is the chat that its messages are to contain. `counts` are running totals. */
export type ExportStep =
  | { kind: 'chat'; chat: Chat }
  | { kind: 'batch'; messages: EncodedMessage[]; bytesRead: number; counts: Omit<ImportSummary, 'stored'> };

/** The part of an import that needs no database: it parses, validates, converts and encodes the messages. */
export class ExportReader {
  readonly #timezone: string | undefined;
  readonly #file: ExportFile;
  /** Zod cannot compile a recursive schema, such as that of a rich message. */
  readonly #plainSchema = z.compile(messageSchema.omit({ rich_message: true }), { strict: true });
  readonly #albums = new AlbumDetector();
  readonly #chats = new Map<string, Chat>();
  readonly #batch: EncodedMessage[] = [];
  readonly #counts = { messages: 0, unsupported: 0, files: 0, missingFiles: 0 };
  #batchLength = 0;

  constructor({ path, timezone }: ExportSource) {
    this.#timezone = timezone;
    this.#file = new ExportFile(path);
  }

  async *read(): AsyncGenerator<ExportStep, void, Chat | undefined> {
    for await (const entries of this.#file.readEntries()) {
      for (const entry of entries) {
        const chat = this.#chats.get(entry.chatPath) ?? (yield* this.#registerChat(entry.chatPath));
        try {
          this.#convertEntry(entry, chat);
        } catch (error) {
          throw error instanceof UserError ? await this.#locateMessageError(error, entry, chat) : error;
        }
      }
      if (this.#batch.length >= BATCH_SIZE.stored || this.#batchLength >= MAX_BATCH_LENGTH) yield this.#takeBatch();
    }
    if (![...this.#file.headers.values()].some((header) => 'type' in header)) {
      throw new UserError(
        'invalid',
        `${this.#file.path} contains no chats of a Telegram Desktop export. For Bot API updates, use \`tgmirror ingest\`.`,
      );
    }
    this.#encode(this.#albums.flush());
    yield this.#takeBatch();
  }

  async *#registerChat(chatPath: string): AsyncGenerator<ExportStep, Chat, Chat | undefined> {
    const { headers } = this.#file;
    if (!headerSchema.safeParse(headers.get(chatPath)).success) await this.#readAllHeaders();
    const header = headerSchema.safeParse(headers.get(chatPath) ?? {});
    if (!header.success) throw await this.#toHeaderError(header.error, chatPath);
    const exported = convertExportChat(header.data);
    const chat = (yield { kind: 'chat', chat: exported }) ?? exported;
    this.#chats.set(chatPath, chat);
    return chat;
  }

  /** A tool that sorts keys puts a chat's type after its messages. */
  async #readAllHeaders(): Promise<void> {
    const headerScan = new ExportFile(this.#file.path);
    for await (const _ of headerScan.readEntries());
    for (const [chatPath, header] of headerScan.headers) this.#file.headers.set(chatPath, header);
  }

  #convertEntry({ message }: ExportEntry, chat: Chat): void {
    const schema = Object(message).rich_message === undefined ? this.#plainSchema : messageSchema;
    const source = parseOrThrow(schema, message, { maxIssueCount: 1 });
    if (source.type === 'unsupported') this.#counts.unsupported += 1;
    else this.#add(convertExportMessage(source, { file: this.#file, chat, timezone: this.#timezone }));
  }

  async #toHeaderError({ issues: [issue] }: z.ZodError, chatPath: string): Promise<UserError> {
    const chatKeys = splitChatPath(chatPath);
    const field = String(issue?.path[0]);
    const location = await this.#file.describeLocation([...chatKeys, field], [...chatKeys, 'messages', 0, '*']);
    return new UserError('invalid', `${location}: chat.${field}: ${issue?.message}`);
  }

  /** Adds the line of the invalid field, or of the message's end if it is missing. Only a date fails after the schema. */
  async #locateMessageError(error: UserError, entry: ExportEntry, chat: Chat): Promise<UserError> {
    const { chatPath, index, message } = entry;
    const messagePath = [...splitChatPath(chatPath), 'messages', index];
    const fieldPath = messageSchema.safeParse(message).error?.issues[0]?.path ?? ['date'];
    const location = await this.#file.describeLocation([...messagePath, ...fieldPath], messagePath);
    const id = Number(Object(message).id) || 'without an id';
    return new UserError(error.code, `${location}: Message ${id} of chat ${chat.id}: ${error.message}`);
  }

  #add(converted: ConvertedMessage): void {
    for (const { kind, localPath } of converted.files) {
      if (kind !== 'thumbnail') this.#counts[localPath ? 'files' : 'missingFiles'] += 1;
    }
    this.#counts.messages += 1;
    this.#encode(this.#albums.add(converted));
  }

  #encode(messages: ConvertedMessage[]): void {
    for (const { message, files, reactions } of messages) {
      const payload = JSON.stringify(message);
      this.#batch.push({ payload, searchEntry: createSearchEntry(message, files), files, reactions });
      this.#batchLength += payload.length;
    }
  }

  #takeBatch(): ExportStep {
    const counts = { chats: this.#chats.size, ...this.#counts, inferredAlbums: this.#albums.albumCount };
    this.#batchLength = 0;
    return { kind: 'batch', messages: this.#batch.splice(0), bytesRead: this.#file.bytesRead, counts };
  }
}
