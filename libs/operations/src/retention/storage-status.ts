import { statSync } from 'node:fs';
import { DAY } from '@tgmirror/base';
import type { OperationContext } from '../context.ts';
import type { StorageStatus } from '../contracts/retention.ts';

/** Strangers write at any rate, so the quota counts as spent for this long after an update was dropped. */
const SPENT_AFTER_DROP_MS = DAY;

const toMegabytes = (bytes: number): number => Math.round((bytes / 2 ** 20) * 10) / 10;
const getFileSize = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

export function getStorageStatus({ store, config, clock }: OperationContext): StorageStatus {
  const { name, memory } = store.db.sqlite;
  const usage = store.telegram.usage.get();
  return {
    database_mb: toMegabytes(memory ? 0 : getFileSize(name) + getFileSize(`${name}-wal`)),
    media_mb: toMegabytes(usage.mediaBytes),
    unrouted_mb: toMegabytes(usage.unroutedFileBytes + usage.unroutedUpdateBytes),
    unrouted_quota_mb: config.media.unrouted_quota_mb,
    dropped_updates: usage.droppedCount,
    dropping: usage.lastDroppedAt !== null && clock.now() - usage.lastDroppedAt < SPENT_AFTER_DROP_MS,
  };
}
