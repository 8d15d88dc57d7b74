import type { PublicationRow } from '@tgmirror/operations';
import type { FakeAccount, TimelinePost } from '@tgmirror/sandbox';
import { expect } from 'vitest';
import type { ExpectedSource } from './expected-source.ts';
import { X_REJECTION_PATTERN } from './operator.ts';
import { listGeneratedWords, parseTextId } from './script.ts';

/**
 * Asserts that the account's timeline matches `sources`. `rows` only map remote posts to sources, since identical posts
 * cannot be distinguished otherwise. `unorderedRefs` lists the sources that were held or failed during the run, whose
 * order is not checked.
 */
export function assertTimeline(
  account: FakeAccount,
  sources: ExpectedSource[],
  rows: PublicationRow[],
  unorderedRefs: Set<string>,
): void {
  const timeline = account.getTimeline();
  const unmatchedPosts = new Map(timeline.map((post) => [post.url.split('/').at(-1), post]));
  const lastIndexByChat = new Map<number, number>();

  for (const source of sources) {
    const row = rows.find(({ ref }) => ref === source.ref);
    const context = `${account.name}, "${source.text.slice(0, 12)}": ${JSON.stringify({ ...row, text: undefined })}`;
    const posts = (row?.urls ?? []).map((url): TimelinePost => {
      const key = url.split('/').at(-1);
      const post = unmatchedPosts.get(key);
      if (!post) expect.fail(`Lost, or linked to an identical post: ${context}`);
      unmatchedPosts.delete(key);
      return post;
    });

    const { isRequested, allowedCauses, hasMissedEdit, isOrdered } = source.expectations.get(account);
    // The probe follows a deletion only while a route exists.
    const isDeletionFollowed = source.isDeleted && (!allowedCauses.has('unrouted') || row?.status === 'retracted');

    if (!isRequested || source.isRetracted || isDeletionFollowed) {
      expect(row?.status ?? 'skipped', context).toMatch(/^(retracted|skipped)$/);
      expect(posts, context).toEqual([]);
    } else if (!row || allowedCauses.has(row.cause)) {
      expect(allowedCauses.size, `No publication: ${context}`).toBeGreaterThan(0);
    } else if (row.status !== 'published') {
      // The status may have been linked to an identical post, and retracted with that post.
      const mayBeDeleted = sources.some(
        (other) => (other.isRetracted || other.isDeleted) && other.textId === source.textId,
      );
      if (mayBeDeleted && row.provider === 'mastodon') expect(row.cause, context).toMatch(/^deleted(-unconfirmed)?$/);
      else expect(row.reason, context).toMatch(X_REJECTION_PATTERN);
    } else {
      if (!hasMissedEdit) expect(extractCurrentText(posts), context).toBe(source.text);
      expect(posts.flatMap((post) => post.media).length, context).toBe(source.photos);
    }
    const parents = posts.map((_, index) => posts[index - 1]?.id);
    expect(
      posts.map((post) => post.replyTo),
      context,
    ).toEqual(parents);

    if (!posts[0] || !isOrdered || unorderedRefs.has(source.ref)) continue;
    const timelineIndex = timeline.indexOf(posts[0]);
    expect(timelineIndex, `Out of order: ${context}`).toBeGreaterThan(lastIndexByChat.get(source.chatId) ?? -1);
    lastIndexByChat.set(source.chatId, timelineIndex);
  }
  assertNothingRemovedUnasked(account, sources, timeline);
  const duplicates = [...unmatchedPosts.values()].map(({ url, text }) => `${url} ${text.slice(0, 30)}`);
  expect(duplicates, `Duplicated on ${account.name}`).toEqual([]);
}

/** The words of a thread, or of its correction if it has one. */
function extractCurrentText(posts: TimelinePost[]): string {
  const threadText = posts.map(({ text }) => text).join(' ');
  return listGeneratedWords(threadText.split('Correction:').at(-1)).join(' ');
}

function assertNothingRemovedUnasked(account: FakeAccount, sources: ExpectedSource[], timeline: TimelinePost[]): void {
  const removedTextIds = new Set(account.history.map(({ text }) => parseTextId(text)));
  for (const { text } of timeline) removedTextIds.delete(parseTextId(text));
  const withdrawnSources = sources.filter(({ isRetracted, isDeleted }) => isRetracted || isDeleted);
  const unexpected = removedTextIds.difference(new Set([Number.NaN, ...withdrawnSources.map(({ textId }) => textId)]));
  expect([...unexpected], `Removed unasked from ${account.name}`).toEqual([]);
}
