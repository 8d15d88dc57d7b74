import type { Store } from '@tgmirror/store';
import type { ImportOptions, ImportSummary } from './import-types.ts';

/** Streams a Telegram Desktop JSON export into the projection. It replaces no live row and publishes nothing. */
export async function importHistory(store: Store, options: ImportOptions): Promise<ImportSummary> {
  const { runImport } = await import('./importer.ts');
  return runImport(store, options);
}
