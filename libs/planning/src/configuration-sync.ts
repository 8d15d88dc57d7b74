import { type ChatSelector, type Config, getReceiverKey } from '@tgmirror/config';
import { applyEvent } from '@tgmirror/publication';
import type { Transaction } from '@tgmirror/store';
import { syncAccounts, syncBudgets } from './account-sync.ts';
import { syncPacing } from './pacing-sync.ts';
import type { PublishJobScheduler } from './publish-job-scheduler.ts';

/** When a route that the store lacks starts. */
export type RouteStartTime = (from: ChatSelector, account: string) => number;

/** Stores what `config` says of events, accounts, routes and pacing. Idempotent, and safe beside running publishers. */
export function applyConfiguration(
  transaction: Transaction,
  config: Config,
  scheduler: PublishJobScheduler,
  getStartTime?: RouteStartTime,
): void {
  for (const receiver of config.events) transaction.events.subscribe(getReceiverKey(receiver), receiver.types, null);
  syncAccounts(transaction, config.accounts);
  syncRoutes(transaction, config, getStartTime);
  syncBudgets(transaction, config.accounts, scheduler);
  syncPacing(transaction, config, scheduler);
}

/** Starts each route that is new or had ended, and ends each stored route that `config` lacks. */
function syncRoutes({ social, telegram, clock }: Transaction, config: Config, getStartTime?: RouteStartTime): void {
  const now = clock.now();
  const removedRoutes = new Map(social.routes.listActive().map((row) => [`${row.selector}/${row.accountId}`, row]));
  // Without a bot token there is no `getChat`, so the stored updates are the only evidence of who has a username.
  const findChatId = (username: string): number | undefined =>
    social.routes.findChatId(username) ??
    (config.telegram.token ? undefined : telegram.chats.findIdByUsername(username));

  for (const { from, to } of config.routes) {
    const selector = String(from);
    for (const name of to) {
      const accountId = social.accounts.findIdByName(name);
      if (accountId === undefined || removedRoutes.delete(`${selector}/${accountId}`)) continue;
      const chatId = typeof from === 'number' ? from : (findChatId(from) ?? null);
      social.routes.start({ selector, accountId, chatId, startedAt: getStartTime?.(from, name) ?? now });
    }
  }
  for (const row of removedRoutes.values()) social.routes.end(row, now);
}

/** Makes the publications that wait for a route due again, so that the send-time check decides on them. */
export function requeuePendingPublications(transaction: Transaction, scheduler: PublishJobScheduler): void {
  const { social, clock } = transaction;
  const pending = social.publications.listMatching({ status: 'waiting', cause: 'route-pending' });
  for (const publication of pending) {
    social.publications.update(publication, applyEvent(publication, 'routes-changed', clock.now()));
  }
  for (const accountId of new Set(pending.map((row) => row.accountId))) scheduler.schedule(transaction, accountId);
}
