import { DAY } from '@tgmirror/base';
import { expect, test } from 'vitest';
import { createThreadText } from '../support/content.ts';
import { createOperatorPageEnvironment } from '../support/operator-page-environment.ts';
import { getMessageRef } from '../support/updates.ts';

const REJECTION = { kind: 'status', status: 422, body: { error: 'Edits are closed' } };

const listTexts = ({ parts }) => parts.map(({ content }) => content?.runs.map(({ text }) => text).join(''));

test('each copy has the text that its network shows, its requests and its cost', async () => {
  const { accounts, post, call, getJson } = await createOperatorPageEnvironment();
  const ref = getMessageRef(await post(createThreadText('One', 'Two', 'Three')));
  const { copies } = await getJson(`/page/post?ref=${ref}`);
  expect(copies.map(listTexts)).toEqual(accounts.map((account) => account.getTexts()));
  expect(copies[0].timeline.at(-1).text).toBe(`Published (part ${copies[0].parts.length})`);
  const { spent_today } = (await call('accounts.list'))[2];
  expect(spent_today).toBeGreaterThan(0);
  expect(copies.map(({ cost_usd }) => cost_usd)).toEqual([null, null, spent_today]);
});

test('an outdated copy has its earlier text, and only the timeline has the network error', async () => {
  const { sandbox, post, edit, getJson } = await createOperatorPageEnvironment();
  const message = await post('First');
  sandbox.mastodon.faults.once({ operation: 'edit' }, REJECTION);
  await edit(message, 'Second');
  const { text, copies } = await getJson(`/page/post?ref=${getMessageRef(message)}`);
  expect(text).toEqual([{ text: 'Second' }]);
  expect(copies.slice(0, 2).map(listTexts)).toEqual([['Second'], ['First']]);
  expect(copies[1].timeline).toMatchObject([
    { text: 'Received' },
    { text: 'Published' },
    { text: 'The edit was rejected', is_failure: true, detail: expect.stringContaining('Edits are closed') },
  ]);
});

test('a copy without a stored content is rendered again', async () => {
  const { post, getRunningMirror, getJson } = await createOperatorPageEnvironment();
  const ref = getMessageRef(await post('Published earlier'));
  getRunningMirror().runtime.store.db.sqlite.exec(
    "UPDATE social_remote_states SET remote_state = json_remove(remote_state, '$.contents', '$.history')",
  );
  const { copies } = await getJson(`/page/post?ref=${ref}&account=toot`);
  expect(copies.map(listTexts)).toEqual([['Published earlier']]);
});

test('prune erases the text of the copies, and keeps their links', async () => {
  const environment = await createOperatorPageEnvironment({ config: { retention: { message_days: 1 } } });
  const { clock, post, call, getRunningMirror, getJson } = environment;
  const ref = getMessageRef(await post('Confidential'));
  const states = getRunningMirror().runtime.store.db.sqlite.prepare('SELECT remote_state FROM social_remote_states');
  expect(JSON.stringify(states.all())).toContain('Confidential');
  clock.advance(3 * DAY);
  await call('prune');
  expect(JSON.stringify(states.all())).not.toContain('Confidential');
  const { post: view, copies } = await getJson(`/page/post?ref=${ref}`);
  expect(view.is_erased).toBe(true);
  expect(copies[1].parts).toEqual([{ url: expect.stringMatching(/^http/), content: null }]);
});
