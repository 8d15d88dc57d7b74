import { DAY, HOUR } from '@tgmirror/base';
import { createImage } from '@tgmirror/sandbox';
import { expect, test } from 'vitest';
import { createOperatorPageEnvironment } from '../support/operator-page-environment.ts';
import { getMessageRef } from '../support/updates.ts';
import { waitUntil } from '../support/wait.ts';

test('held and failed posts need the operator, and offer buttons instead of commands', async () => {
  const { post, postFailing, postHeld, call, getJson } = await createOperatorPageEnvironment();
  await post('Fine');
  const held = await postHeld('No response');
  const failed = await postFailing('Rejected');
  const reasonWithoutCommand = expect.stringMatching(/^[^`]+$/);
  expect((await getJson('/page/overview')).attention.posts).toMatchObject([
    {
      ref: getMessageRef(failed),
      copies: [{ needs_attention: false }, { needs_attention: true, remedies: ['retry', 'abandon'] }, {}],
    },
    {
      ref: getMessageRef(held),
      copies: [{}, {}, { needs_attention: true, remedies: ['resolve'], reason: reasonWithoutCommand }],
    },
  ]);
  await call('publications.retry', { ref: getMessageRef(failed) });
  await call('publications.resolve', { ref: getMessageRef(held), drop: true });
  expect((await getJson('/page/overview')).attention).toEqual({ accounts: [], posts: [], count: 0 });
});

test("an outdated publication has an editor's reason, and leaves the list after some days", async () => {
  const { sandbox, clock, post, edit, getJson } = await createOperatorPageEnvironment();
  const body = { error: 'Edits are closed' };
  sandbox.mastodon.faults.once({ operation: 'edit' }, { kind: 'status', status: 422, body });
  await edit(await post('First'), 'Second');
  const [{ copies }] = (await getJson('/page/overview')).attention.posts;
  expect(copies[1]).toMatchObject({ status: 'outdated', remedies: ['replace', 'dismiss'] });
  expect(copies[1].reason).toBe('Readers see the earlier version. Mastodon did not accept the edit.');
  clock.advance(4 * DAY);
  expect((await getJson('/page/overview')).attention.posts).toEqual([]);
});

test('an edit that the route ignores needs no action', async () => {
  const { post, edit, getStatuses, getJson } = await createOperatorPageEnvironment({ route: { edits: 'ignore' } });
  const message = await post('First');
  await edit(message, 'Second');
  expect(await getStatuses(message)).toEqual({ sky: 'outdated', toot: 'outdated', bird: 'outdated' });
  expect((await getJson('/page/overview')).attention.posts).toEqual([]);
});

test('an account shows its backlog and its retry time', async () => {
  const { postRateLimited, getJson } = await createOperatorPageEnvironment();
  await postRateLimited('Rate-limited');
  const { now, accounts, notices } = await getJson('/page/overview');
  expect(accounts[0]).toMatchObject({ label: 'Bluesky', state: 'rate_limited', publications: { waiting: 1 } });
  expect(Date.parse(accounts[0].retry_at) - Date.parse(now)).toBeGreaterThan(HOUR / 2);
  expect(accounts[0].oldest_waiting_at).not.toBeNull();
  expect(notices).toEqual([]);
});

test('a rejected bot token causes a notice', async () => {
  const { sandbox, channel, getJson } = await createOperatorPageEnvironment();
  sandbox.telegram.revoked = true;
  channel.post('Ends the long poll');
  const notice = await waitUntil(async () => (await getJson('/page/overview')).notices[0]);
  expect(notice).toMatchObject({ title: 'New posts are not coming in', text: expect.stringContaining('token') });
});

test("the chart counts publications by day, in the browser's time zone", async () => {
  const { clock, post, postFailing, getJson } = await createOperatorPageEnvironment();
  await post('Before midnight');
  const midnight = clock.now() + HOUR;
  clock.advance(2 * HOUR);
  await post('After midnight');
  await postFailing('Not on Mastodon');
  expect(await getJson(`/page/activity?midnights=${[midnight - 2 * DAY, midnight - DAY, midnight]}`)).toMatchObject([
    { provider: 'bluesky', label: 'Bluesky', counts: [0, 1, 2] },
    { provider: 'mastodon', label: 'Mastodon', counts: [0, 1, 1] },
    { provider: 'x', label: 'X', counts: [0, 1, 2] },
  ]);
});

test('an edit leaves a post on the day on which it was published, whether or not the network applies it', async () => {
  const { sandbox, clock, post, edit, getJson } = await createOperatorPageEnvironment();
  const message = await post('First');
  const midnight = clock.now() + HOUR;
  clock.advance(2 * HOUR);
  sandbox.mastodon.faults.once({ operation: 'edit' }, { kind: 'status', status: 422, body: { error: 'Closed' } });
  for (const text of ['Second', 'Third']) {
    await edit(message, text);
    const series = await getJson(`/page/activity?midnights=${[midnight - DAY, midnight]}`);
    expect(series.map(({ counts }) => String(counts))).toEqual(['1,0', '1,0', '1,0']);
  }
});

test('a dismissed copy stays outdated, and is listed again when a later edit fails', async () => {
  const { sandbox, post, edit, call, getStatuses, getJson } = await createOperatorPageEnvironment();
  sandbox.mastodon.faults.add({ operation: 'edit' }, { kind: 'status', status: 422, body: { error: 'Closed' } });
  const message = await post('First');
  const ref = getMessageRef(message);
  await expect(call('publications.dismiss', { ref })).rejects.toMatchObject({ code: 'conflict' });
  await edit(message, 'Second');
  await call('publications.dismiss', { ref });
  expect((await getJson('/page/overview')).attention.count).toBe(0);
  expect(await getStatuses(message)).toMatchObject({ toot: 'outdated' });
  await edit(message, 'Third');
  expect((await getJson('/page/overview')).attention.posts).toMatchObject([{ ref }]);
});

test('missing media needs the operator until it is dismissed', async () => {
  const { sandbox, post, call, getJson } = await createOperatorPageEnvironment();
  const photo = sandbox.telegram.addFile({ bytes: await createImage(), failure: 'invalid' });
  const ref = getMessageRef(await post({ text: 'Look', photo }));
  const [{ copies }] = (await getJson('/page/overview')).attention.posts;
  expect(copies[0]).toMatchObject({ status: 'published', needs_attention: true, remedies: ['retry-media', 'dismiss'] });
  await call('publications.dismiss', { ref });
  expect((await getJson('/page/overview')).attention.count).toBe(0);
});

test('a stopped account and its pending retraction need the operator, and resume checks the token', async () => {
  const { toot, post, call, waitUntilIdle, getJson } = await createOperatorPageEnvironment();
  const ref = getMessageRef(await post('False story'));
  toot.revoke();
  await call('publications.retract', { ref });
  const { attention } = await getJson('/page/overview');
  expect(attention).toMatchObject({ count: 2, accounts: [{ account: 'toot', health: 'stopped' }], posts: [{ ref }] });
  expect(attention.posts[0].copies[1].reason).toMatch(/^A copy may still be public\. .*access token/);
  expect(JSON.stringify(attention)).not.toContain('HTTP');

  await expect(call('accounts.resume', { account: 'toot' })).rejects.toMatchObject({ code: 'refused' });
  expect((await getJson('/page/overview')).attention.count).toBe(2);
  toot.restore();
  await call('accounts.resume', { account: 'toot' });
  await waitUntilIdle();
  expect((await getJson('/page/overview')).attention.count).toBe(0);
});
