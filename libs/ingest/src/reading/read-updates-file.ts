import { createReadStream } from 'node:fs';
import { getErrorCode, systemClock, UserError } from '@tgmirror/base';
import { createSearchEntry, extractMessageFiles, getUpdateMessage, type SearchEntry } from '@tgmirror/store';
import type { Message } from '@tgmirror/telegram';
import { prefetchValues, startThreadGenerator } from '../threads/thread-generator.ts';
import type { EncodedUpdate } from '../update.ts';
import { readUpdateBatches } from './read-batches.ts';

/** A file of updates that is read on its own thread. */
export interface UpdatesFile {
  path: string;
  /** Called after each batch. */
  onProgress?: (bytesRead: number) => void;
}

/** Omits the updates as objects, because parsing their payloads again is faster than cloning them. */
interface FileBatch {
  updates: (Pick<EncodedUpdate, 'payload' | 'digest'> & { searchEntry: SearchEntry | undefined })[];
  bytesRead: number;
}

/** Yields what `readUpdateBatches` does, while another thread reads the next batch. */
export async function* readUpdatesFile(
  { path, onProgress }: UpdatesFile,
  size: number,
): AsyncGenerator<EncodedUpdate[]> {
  for await (const batch of prefetchValues(startThreadGenerator<FileBatch>('updates-thread', { path, size }))) {
    yield batch.updates.map(({ payload, digest, searchEntry }) => ({
      update: JSON.parse(payload),
      payload,
      digest,
      searchEntry,
    }));
    onProgress?.(batch.bytesRead);
  }
}

/** The part of `readUpdatesFile` that runs on the other thread. */
export async function* readFileBatches({ path, size }: { path: string; size: number }): AsyncGenerator<FileBatch> {
  const stream = createReadStream(path);
  try {
    for await (const batch of readUpdateBatches(stream, size, systemClock)) {
      const updates = batch.map(({ update, payload, digest }) => {
        const message = getUpdateMessage(update)?.message;
        return { payload, digest, searchEntry: message && tryCreateSearchEntry(message) };
      });
      yield { updates, bytesRead: stream.bytesRead };
    }
  } catch (error) {
    throw error === stream.errored
      ? new UserError('invalid', `The file cannot be read (${getErrorCode(error)}).`)
      : error;
  }
}

/** A malformed field that validation does not cover fails again in the transaction, which parks its update. */
function tryCreateSearchEntry(message: Message): SearchEntry | undefined {
  try {
    return createSearchEntry(message, extractMessageFiles(message));
  } catch {
    return undefined;
  }
}
