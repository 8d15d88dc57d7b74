import type { Store } from '@tgmirror/store';
import type { DownloadQueue } from './download-queue.ts';

/*
 * A drain shares the write lock and the main thread with the publishers, each of which needs a commit before every request.
 * So it works off a backlog in commits that are neither long nor many.
 */

/** The most updates of routed chats in one commit. */
export const MAX_ROUTED_PER_COMMIT = 40;

/** After a full commit. The poller then runs ahead, so that a batch has the posts of few chats and changes few pages. */
const PAUSE_TO_COMMIT_RATIO = 0.5;

/** After a commit that left a backlog waiting for its files, so that the next one covers several downloads. */
const DOWNLOAD_PAUSE_MS = 30;
const MIN_BACKLOG_ROWS = 100;

/** Returns how long a drain pauses after a commit that took `commitMs`. */
export function getPauseMs(inbox: Store['telegram']['inbox'], queue: DownloadQueue, commitMs: number): number {
  if (queue.wasCutShort) return commitMs * PAUSE_TO_COMMIT_RATIO;
  return queue.hasPendingUpdates && inbox.hasAtLeastWaiting(MIN_BACKLOG_ROWS) ? DOWNLOAD_PAUSE_MS : 0;
}
