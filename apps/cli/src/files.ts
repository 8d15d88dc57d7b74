import { createReadStream, statSync } from 'node:fs';
import { getErrorCode, getErrorMessage, MIB, parseBoundedJson, UserError } from '@tgmirror/base';
import { decodeUtf8Chunks } from '@tgmirror/ingest';

/** The file name that denotes standard input. */
export const STDIN = '-';

/** The limits of input that is read into memory at once, in MiB. `json` and `updates` are those of the HTTP API. */
const MAX_INPUT_MIB = { file: 256, json: 72, updates: 32, text: 1 };

const READ_ERROR_MESSAGES: Record<string, string> = {
  ENOENT: 'No such file. Check the path.',
  EISDIR: 'The path is a directory. Specify a file.',
  EACCES: "Permission denied. Check the file's owner and mode.",
};

/** An unreadable file or invalid file content. Exits with 1 (failure) rather than 2 (usage error). */
export class FileError extends UserError {}

/** Rethrows a `UserError` from `callback` as a `FileError`, with the message prefixed by `file` if it is defined. */
export async function withFileErrors<T>(file: string | undefined, callback: () => Promise<T>): Promise<T> {
  try {
    return await callback();
  } catch (error) {
    if (!(error instanceof UserError) || error instanceof FileError) throw error;
    const prefix = file === undefined ? '' : `${formatFileName(file)}: `;
    throw new FileError(error.code, prefix + error.message, error.details);
  }
}

const formatFileName = (file: string): string => (file === STDIN ? 'standard input' : file);

/** Streams the bytes of `file`, or of standard input for `-`. */
export async function* readChunks(file: string): AsyncGenerator<Buffer> {
  try {
    yield* file === STDIN ? process.stdin : createReadStream(file);
  } catch (error) {
    const code = getErrorCode(error) ?? '';
    const reason = READ_ERROR_MESSAGES[code] ?? getErrorMessage(error);
    throw new FileError(code === 'ENOENT' ? 'not_found' : 'invalid', `${formatFileName(file)}: ${reason}`);
  }
}

export async function readBytes(file: string, kind: keyof typeof MAX_INPUT_MIB = 'file'): Promise<Buffer> {
  const assertSize = (size: number): void => {
    if (size > MAX_INPUT_MIB[kind] * MIB)
      throw new FileError('too_large', `${formatFileName(file)} is larger than ${MAX_INPUT_MIB[kind]} MiB.`);
  };
  if (file !== STDIN) assertSize(getFileSize(file) ?? 0);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of readChunks(file)) {
    size += chunk.length;
    assertSize(size);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function readText(file: string): Promise<string> {
  return withFileErrors(file, async () => {
    let text = '';
    for await (const chunk of decodeUtf8Chunks([await readBytes(file, 'text')])) text += chunk;
    return text;
  });
}

export const readJson = (file: string): Promise<unknown> =>
  withFileErrors(undefined, async () => parseJson(await readBytes(file, 'json'), formatFileName(file)));

export const parseJson = (json: string | Buffer, source: string): unknown =>
  parseBoundedJson(typeof json === 'string' ? Buffer.from(json) : json, `${source}: The content`);

/** Returns the size in bytes, or undefined if `stat` fails for any reason: `file` can be any user input. */
export function getFileSize(file: string): number | undefined {
  try {
    return statSync(file).size;
  } catch {
    return undefined;
  }
}
