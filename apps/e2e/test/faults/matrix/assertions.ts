import { isDeepStrictEqual } from 'node:util';
import { getAccountLeaseName } from '@tgmirror/planning';
import type { Publication } from '@tgmirror/store';
import { expect } from 'vitest';
import type { Mirror } from '../../support/mirror.ts';
import { extractWords } from '../../support/networks.ts';
import { waitUntil } from '../../support/wait.ts';
import { type CrashCase, isOnDiscord, NEXT_POST_TEXT } from './cases.ts';
import type { StoredState } from './crash-points.ts';

const isEdit = (kind: CrashCase['kind']): boolean => kind === 'edit' || kind === 'recreate';

const listVersions = (remoteState?: Publication['remoteState']) =>
  remoteState?.parts.map(({ copy, gone, stored }) => ({ copy, gone, stored }));

/** Returns a function that reads the stored state of each case, relative to its state now. */
export function createStoredStateReader({ runtime }: Mirror, cases: CrashCase[]): () => StoredState[] {
  const { social, leases } = runtime.store;
  const getPublication = ({ account, message }: CrashCase): Publication =>
    social.publications
      .listMatching({ accountId: social.accounts.findIdByName(account.name) })
      .find(({ messageId }) => messageId === message.message_id) ?? expect.fail(`${account.name} has no post`);
  const initialPublications = cases.map(getPublication);
  return () =>
    cases.map(getPublication).map(({ accountId, attempt, remoteState }, index) => ({
      lease: leases.getState(getAccountLeaseName(accountId)),
      hasAttempt: attempt !== null,
      hasOutcome: !isDeepStrictEqual(listVersions(remoteState), listVersions(initialPublications[index]?.remoteState)),
    }));
}

/** Waits until no work is left. Returns the account and status of each publication that is not published. */
export async function waitForCompletion({ call, runtime }: Mirror): Promise<string[]> {
  const selectUnfinished = runtime.store.db.sqlite.prepare(
    "SELECT 1 FROM social_late_writes UNION SELECT 1 FROM social_publications WHERE status = 'waiting'",
  );
  await waitUntil(() => selectUnfinished.get() === undefined);
  const rows = await call('publications.list', { limit: 100 });
  return rows.flatMap(({ account, status }) => (status === 'published' ? [] : `${account} ${status}`)).sort();
}

/** Resolves the account's held publication as its operator would: with the URL of an unrecorded post, or by a resend. */
export async function resolveHeldPublication({ call }: Mirror, { account }: CrashCase): Promise<void> {
  const rows = await call('publications.list', { account: account.name });
  const recordedUrls = rows.flatMap(({ urls }) => urls);
  const unrecorded = account.getTimeline().find(({ id }) => !recordedUrls.some((url) => url.endsWith(`/${id}`)));
  const selector = { ref: rows.find(({ status }) => status === 'held')?.ref, account: account.name };
  await call('publications.resolve', { ...selector, ...(unrecorded ? { url: [unrecorded.url] } : { resend: true }) });
}

/** Asserts that the timeline has the complete post once, and the next post once. */
export function expectCompletePost(
  { account, kind, text, photos }: CrashCase,
  { inOrder }: { inOrder: boolean },
): void {
  const timeline = account.getTimeline();
  const posts = timeline.filter((post) => post.text !== NEXT_POST_TEXT);
  const actual = {
    text: extractWords(posts),
    photos: posts.flatMap((post) => post.media).length,
    parents: posts.map((post) => post.replyTo),
    nextPostCount: timeline.length - posts.length,
  };
  const parents = posts.map((_, index) => (isOnDiscord({ account }) ? undefined : posts[index - 1]?.id));
  expect.soft(actual, account.name).toEqual({ text, photos, parents, nextPostCount: 1 });
  if (inOrder && !isEdit(kind)) expect.soft(timeline.at(-1)?.text, account.name).toBe(NEXT_POST_TEXT);
}

/** Asserts that the account's history has no duplicate, not even one that was deleted later. */
export function expectWrittenOnce({ account, kind }: CrashCase): void {
  const writes = account.history.filter(({ type }) => type !== 'delete');
  expect.soft(writes, account.name).toHaveLength(account.getTimeline().length + (isEdit(kind) ? 1 : 0));
}
