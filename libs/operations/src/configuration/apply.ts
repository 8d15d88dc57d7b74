import type { FileConfig } from '@tgmirror/config';
import type { OperationContext } from '../context.ts';
import { resolveRouteUsernames } from '../mirroring/route-usernames.ts';

/**
 * Makes this process run the live keys of `next`. With `isStored`, also stores its accounts and routes, and plans the
 * posts that have arrived for each added route since the file first had it.
 */
export async function applyFile(context: OperationContext, next: FileConfig, isStored: boolean): Promise<void> {
  const { store, liveConfig, mirroring, config } = context;
  const { routing, planner, publishers } = mirroring;
  const via = config.telegram.intake === 'poll' ? 'poll' : 'feed';
  let closingPublishers: Promise<void> | undefined;
  // One transaction, so that no later post is planned before those that the old routes missed.
  await store.write((transaction) => {
    const addedRoutes = liveConfig.listAddedRoutes();
    const undoApply = liveConfig.apply(next);
    closingPublishers = publishers.closeOutdated();
    transaction.onTransactionEnd({
      committed: () => liveConfig.clearAddedRoutes(),
      // The file then still differs from what runs, and the next reload plans the posts of its added routes.
      rolledBack: undoApply,
    });
    routing.reloadRoutes(transaction);
    if (!isStored) return;
    routing.storeConfiguration(transaction, (from, account) => liveConfig.getRouteStartTime(from, account));
    for (const { from, account, addedAt } of addedRoutes) {
      const chatId =
        typeof from === 'number'
          ? store.telegram.chats.getCurrentId(from)
          : (store.social.routes.findChatId(from) ?? store.telegram.chats.findIdByUsername(from));
      if (chatId !== undefined)
        planner.planStoredMessages(transaction, chatId, addedAt, { request: { via, account }, isEdit: false });
    }
  });
  await Promise.all([closingPublishers, isStored && resolveRouteUsernames(context)]);
}

/** For a starting service: stores its configuration. If running services use an older one, they reload. */
export async function storeServiceConfiguration(context: OperationContext): Promise<void> {
  const { store, liveConfig, mirroring, config } = context;
  await store.write((transaction) => {
    const isNewer = store.reloads
      .listReports()
      .some(({ file, running }) => file === config.source?.file && liveConfig.hasLiveChanges(running));
    if (isNewer) transaction.reloads.request();
    mirroring.routing.storeConfiguration(transaction, isNewer ? () => liveConfig.getFileChangeTime() : undefined);
  });
  await resolveRouteUsernames(context);
}
