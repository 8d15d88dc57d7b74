import { type ImportOptions, importHistory } from '@tgmirror/ingest';
import type { OperationContext } from '../context.ts';
import type { ImportResult } from '../contracts/updates.ts';

/** Streams a Telegram Desktop JSON export into the projection. Idempotent; publishes nothing. */
export async function importExport(
  { store }: Pick<OperationContext, 'store'>,
  options: ImportOptions,
): Promise<ImportResult> {
  const { missingFiles, inferredAlbums, ...counts } = await importHistory(store, options);
  const repeated = counts.messages - counts.stored;
  return { ...counts, repeated, missing_files: missingFiles, inferred_albums: inferredAlbums };
}
