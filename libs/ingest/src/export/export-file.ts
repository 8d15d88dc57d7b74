import { createReadStream, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { getErrorCode, UserError } from '@tgmirror/base';
import { type Chunks, decodeUtf8Chunks } from '../reading/decode-utf8.ts';
import { describeSyntaxError } from '../reading/json-parser.ts';
import { type ExportEntry, ExportParser, type RawChatHeader } from './export-parser.ts';
import { repairExportJson } from './export-repairs.ts';
import { type JsonPath, locateInJson } from './json-location.ts';

/**
 * The maximum gap between messages. Far above the size of a message, or of the skipped parts of an account export.
 */
const MAX_GAP_LENGTH = 64 * 1024 * 1024;
const MAX_FIELD_LENGTH = 64;
/** Bounds the memory of one message. */
const MAX_GAP_VALUES = 1_000_000;

/** A Telegram Desktop export on disk, of one chat or a whole account. Only its chats are read. */
export class ExportFile {
  readonly path: string;
  readonly size: number;
  readonly headers = new Map<string, RawChatHeader>();
  bytesRead = 0;
  readonly #directory: string;

  /** `path` is `result.json`, under any name, or the directory that contains it. */
  constructor(path: string) {
    try {
      this.path = statSync(path).isDirectory() ? join(path, 'result.json') : path;
      this.size = statSync(this.path).size;
      this.#directory = join(realpathSync(dirname(this.path)), sep);
    } catch (error) {
      throw new UserError(
        'not_found',
        `There is no export at ${path} (${getErrorCode(error)}). Give result.json or its directory; export as JSON, not as HTML.`,
      );
    }
  }

  /** Yields the messages of each chunk of the file. */
  async *readEntries(): AsyncGenerator<ExportEntry[]> {
    const parser = await ExportParser.create(this.headers);
    const stream = createReadStream(this.path);
    let gapLength = 0;
    let gapValueCount = 0;
    try {
      for await (const text of readText(stream)) {
        const entries = parser.write(text);
        this.bytesRead = stream.bytesRead;
        gapLength = entries.length > 0 ? 0 : gapLength + text.length;
        if (gapLength > MAX_GAP_LENGTH) throw new UserError('too_large', 'There is no message in 64 MiB of JSON.');
        gapValueCount = entries.length > 0 ? 0 : gapValueCount + text.split(',').length;
        if (gapValueCount > MAX_GAP_VALUES)
          throw new UserError('too_large', `There is no message in ${MAX_GAP_VALUES} JSON values.`);
        yield entries;
      }
      parser.end();
    } catch (error) {
      throw await this.#toUserError(error);
    } finally {
      stream.destroy();
    }
  }

  /** The real path of a file that the export names. Undefined if it is missing, or outside the export's directory. */
  resolveFilePath(relative: string): string | undefined {
    if (relative.startsWith('(File ')) return undefined;
    try {
      const path = realpathSync.native(resolve(this.#directory, relative));
      return path.startsWith(this.#directory) && statSync(path).isFile() ? path : undefined;
    } catch {
      return undefined;
    }
  }

  /** Names the file, and the line of the first of the values at `paths`. */
  async describeLocation(...paths: JsonPath[]): Promise<string> {
    const { line } = await locateInJson(readText(createReadStream(this.path)), paths);
    return `${this.path}, line ${line}`;
  }

  async #toUserError(error: unknown): Promise<UserError> {
    if (error instanceof UserError) return new UserError(error.code, `${this.path}: ${error.message}`);
    if (getErrorCode(error)) return new UserError('invalid', `${this.path} cannot be read (${getErrorCode(error)}).`);
    const { line, field } = await locateInJson(readText(createReadStream(this.path)));
    const location = `line ${line}${field ? `, at or after the field "${field.slice(0, MAX_FIELD_LENGTH)}"` : ''}`;
    return new UserError(
      'invalid',
      `${this.path}, ${location}: ${describeSyntaxError(error)}. The file is not one valid JSON document. ` +
        'Let Telegram Desktop finish an export as JSON; for Bot API updates, use `tgmirror ingest`.',
    );
  }
}

const readText = (bytes: Chunks): AsyncGenerator<string> => repairExportJson(decodeUtf8Chunks(bytes));
