import { type ImportedMessage, REPEATABLE, type Store } from '@tgmirror/store';
import type { Chat } from '@tgmirror/telegram';
import { prefetchValues, shouldReadOnThread, startThreadGenerator } from '../threads/thread-generator.ts';
import { validateTimeZone } from './export-dates.ts';
import { ExportFile } from './export-file.ts';
import { type EncodedMessage, ExportReader, type ExportStep } from './export-reader.ts';
import type { ImportOptions, ImportSummary } from './import-types.ts';

/** Commits each batch separately, while the next is read. An interrupted import is safe to repeat. */
export async function runImport(store: Store, { path, timezone, onProgress }: ImportOptions): Promise<ImportSummary> {
  if (timezone !== undefined) validateTimeZone(timezone);
  const source = { path, timezone };
  const totalBytes = new ExportFile(path).size;
  const reader = shouldReadOnThread(totalBytes)
    ? startThreadGenerator<ExportStep, Chat>('export-thread', source)
    : new ExportReader(source).read();
  const steps = prefetchValues<ExportStep, Chat>(reader, (step) =>
    step.kind === 'chat' ? registerChat(store, step.chat) : undefined,
  );
  let summary = { chats: 0, messages: 0, stored: 0, unsupported: 0, files: 0, missingFiles: 0, inferredAlbums: 0 };
  for await (const step of steps) {
    if (step.kind === 'chat') continue;
    summary = { ...step.counts, stored: summary.stored + (await commitMessages(store, step.messages)) };
    onProgress?.({ bytesRead: step.bytesRead, totalBytes, messages: summary.messages });
  }
  return summary;
}

/** Returns the stored chat, since it can have fields that an export lacks, such as the username. */
async function registerChat(store: Store, exported: Chat): Promise<Chat | undefined> {
  await store.write(({ telegram }) => telegram.chats.save(exported, 0), REPEATABLE);
  return store.telegram.chats.find(exported.id);
}

/** Returns the number of messages that were stored. */
function commitMessages(store: Store, messages: EncodedMessage[]): Promise<number> {
  return store.write(
    ({ telegram }) =>
      telegram.project((projector) => messages.filter((item) => projector.projectImported(decodeMessage(item))).length),
    REPEATABLE,
  );
}

function decodeMessage({ payload, searchEntry, files, reactions }: EncodedMessage): ImportedMessage {
  const resolveStorage: ImportedMessage['resolveStorage'] = ({ key }) => {
    const localPath = files.find(({ file }) => file.key === key)?.localPath;
    return localPath ? { localPath } : { omission: 'not included in the export' };
  };
  return { message: JSON.parse(payload), payload, searchEntry, files, resolveStorage, reactions };
}
