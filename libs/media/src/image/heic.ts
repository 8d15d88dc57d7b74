import { stat } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { type FileContent, MINUTE, type TemporaryFiles } from '@tgmirror/base';
import { acquireLimit } from '../process-limits.ts';
import { runSubprocess } from '../subprocess.ts';
import type { MediaFile } from '../types.ts';

/** Includes a 50-megapixel camera. */
export const MAX_HEIC_PIXELS = 51_000_000;

/** Node reserves almost half of this at start-up. */
const MAX_DATA_MIB = 1280;

/** The decoder is next to this module both as TypeScript source and in the bundle. */
const DECODER_PATH = join(import.meta.dirname, `heic-decoder${extname(import.meta.filename)}`);

/** Converts a HEIC image to a JPEG of the same dimensions. The result has no `file` if that fails. */
export async function convertHeic(
  content: FileContent,
  temporaryFiles: TemporaryFiles,
): Promise<{ kind: string; file?: MediaFile }> {
  const { signal } = temporaryFiles;
  using _slot = await acquireLimit('decoder', 1, signal);
  const input = await temporaryFiles.toDiskFile(content);
  const path = temporaryFiles.createPath('.jpg');
  const limits = { timeoutMs: 2 * MINUTE, maxDataMib: MAX_DATA_MIB, signal };
  const { kind } = await runSubprocess(process.execPath, [DECODER_PATH, input.path, path], limits);
  if (kind !== 'succeeded') return { kind };
  return { kind, file: { kind: 'image', mimeType: 'image/jpeg', path, size: (await stat(path)).size } };
}
