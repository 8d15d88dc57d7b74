import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { MediaDirectory } from '@tgmirror/ingest';
import type { Post } from '@tgmirror/post';
import { getFirstWording } from '@tgmirror/publication';
import type { ReleasedFile, ScanPage, Source, StoreReader, Transaction } from '@tgmirror/store';
import { getSourceKey, type Message } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';
import type { RemovalCounts } from '../contracts/retention.ts';

export const createRemovalCounts = (): RemovalCounts => ({ messages: 0, updates: 0, files: 0 });

/** Yields the row ids of each page of a scan, and lets other work run between pages. */
export async function* readPages(scan: (after: number) => ScanPage, signal?: AbortSignal): AsyncGenerator<number[]> {
  for (let after: number | undefined = -1; after !== undefined && !signal?.aborted;) {
    const { rowIds, next }: ScanPage = scan(after);
    if (rowIds.length > 0) yield rowIds;
    await yieldToEventLoop();
    after = next;
  }
}

/** A stored message, and the source that it is a part of. */
export interface SourcePart {
  rowId: number;
  payload: string;
  message: Message;
  source: Source | undefined;
}

export function toSourcePart(
  { social }: Pick<StoreReader, 'social'>,
  row: { rowId: number; payload: string },
): SourcePart {
  const message: Message = JSON.parse(row.payload);
  return { ...row, message, source: social.sources.find(getSourceKey(message)) };
}

/**
 * Removes messages with their audit rows and files, and adds them to `counts`. Of their sources, only what prevents a
 * duplicate and allows a retraction remains.
 */
export function removeMessages(
  context: OperationContext,
  transaction: Transaction,
  parts: SourcePart[],
  counts: RemovalCounts,
): void {
  const posts = new Map<number, Post>();
  for (const { source, message } of parts) {
    if (source) posts.set(source.id, erasePost(posts.get(source.id) ?? source.post, message));
  }
  transaction.erasure.replaceSourcePosts(posts);
  const { files, updateCount } = transaction.erasure.removeMessages(parts.map(({ rowId }) => rowId));
  counts.messages += parts.length;
  counts.updates += updateCount;
  counts.files += deleteFiles(context, files);
}

function erasePost(stored: Post, part: Message): Post {
  const { chatId, messageId, date, erasedPartIds = [] } = stored;
  const barred = 'The stored post was erased by retention or `tgmirror forget`.';
  const post: Post = { chatId, messageId, date, body: [], items: [], hashtags: [], isProtected: false, barred };
  const partIds = part.media_group_id ? [...new Set([...erasedPartIds, part.message_id])] : undefined;
  return { ...post, isErased: true, erasedPartIds: partIds, firstWording: getFirstWording(stored) };
}

/** Deletes the cached downloads and conversions of each file that `rows` name, including thumbnails and renditions. */
export function removeCachedFiles({ temporaryStorage }: OperationContext, rows: { payload: string }[]): Promise<void> {
  const fileKeys = rows.flatMap(({ payload }) => payload.match(/(?<="file_(?:unique_)?id":")[^"]+/g) ?? []);
  return temporaryStorage.removeDerivedFiles(fileKeys);
}

/** Call in the transaction that released `files`: a crash after its commit would leave them on disk permanently. */
export function deleteFiles({ config, store }: OperationContext, files: ReleasedFile[]): number {
  const directory = new MediaDirectory(config.data_dir, store);
  return files.filter(({ key, localPath }) => directory.eraseUnused(key, localPath)).length;
}
