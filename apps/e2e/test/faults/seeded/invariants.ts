import type { FakeAccount } from '@tgmirror/sandbox';
import { expect } from 'vitest';
import type { ExpectedSource } from './expected-source.ts';
import type { Fleet } from './fleet.ts';
import type { RouteTable } from './route-table.ts';
import { parseTextId } from './script.ts';

/**
 * Nothing is published against the current routes. Judges the posts that `account` has created since the entry at
 * `firstIndex` of its history, during which `routeTable` did not change.
 */
export function assertRoutesObeyed(
  account: FakeAccount,
  firstIndex: number,
  sources: ExpectedSource[],
  routeTable: RouteTable,
): void {
  const earlierWrites = account.history.slice(0, firstIndex);
  const visiblePosts = new Map(account.getTimeline().map((post) => [post.id, post]));
  for (const { type, id, text } of account.history.slice(firstIndex)) {
    // An edit on Bluesky re-creates the post, and that must finish even without a route.
    if (type !== 'create' || earlierWrites.some((write) => write.id === id)) continue;
    const textId = parseTextId(text);
    const isStarted = earlierWrites.some((write) => parseTextId(write.text) === textId);
    const routes = sources
      .filter((source) => source.textId === textId && source.expectations.get(account)?.isRequested)
      .flatMap(({ chatId, hasHashtag }) => {
        const route = routeTable.findActiveRoute(chatId, account);
        return route && (isStarted || !(route.isFiltered && hasHashtag)) ? route : [];
      });
    const context = `${account.name}, ${id} "${text.slice(0, 24)}"`;
    if (routes.length === 0) expect.fail(`Published against the current routes: ${context}`);
    const post = visiblePosts.get(id);
    if (account.config.provider !== 'mastodon' || !post || post.replyTo) continue;
    if (routes.every(({ isPrivate }) => isPrivate !== (post.visibility === 'private')))
      expect.fail(`Published as ${post.visibility}, against the current routes: ${context}`);
  }
}

/**
 * `retracted` means not visible, and nothing that still exists is retracted unasked. Call it while the fleet is idle.
 * A publication with an unreconciled late write is exempt from the first, as docs/guarantees.md states.
 */
export async function assertRetractionsTrue(
  fleet: Fleet,
  accounts: readonly FakeAccount[],
  sources: ExpectedSource[],
): Promise<void> {
  const lateWriteIds = fleet.listLateWritePublicationIds();
  const retractedRows = await fleet.call('publications.list', { status: 'retracted', limit: 10_000 });
  for (const account of accounts) {
    const rows = retractedRows.filter((row) => row.account === account.name);
    const confirmedRefs = rows.filter(({ id }) => !lateWriteIds.includes(id)).map(({ ref }) => ref);
    const visibleTextIds = new Set(account.getTexts().map(parseTextId));
    for (const { ref, textId, isRetracted, isDeleted } of sources) {
      if (!rows.some((row) => row.ref === ref)) continue;
      const context = `${account.name}, ${ref} (text ${textId})`;
      if (!isRetracted && !isDeleted) expect.fail(`Retracted unasked: ${context}`);
      const isTextRetracted = sources.every((other) => other.textId !== textId || confirmedRefs.includes(other.ref));
      if (isTextRetracted && visibleTextIds.has(textId)) expect.fail(`Retracted but visible: ${context}`);
    }
  }
}
