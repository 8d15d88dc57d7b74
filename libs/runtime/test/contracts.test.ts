import { mkdtempDisposable, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MINUTE } from '@tgmirror/base';
import { loadConfig } from '@tgmirror/config';
import { type OperationName, operations } from '@tgmirror/operations';
import { createImage, createSandboxConfig, OffsetClock, startSandbox } from '@tgmirror/sandbox';
import { expect, onTestFinished, test } from 'vitest';
import { actions } from '../src/actions.ts';
import { openRuntime, PROVIDERS } from '../src/index.ts';

const contracts = { ...operations, ...actions };

const EXPORT = {
  id: 77,
  name: 'Archive',
  type: 'public_channel',
  messages: [{ id: 1, type: 'message', date: '2024-01-01T00:00:00', date_unixtime: '1704067200', text: 'Old' }],
};

test('the result of every operation and action matches its output schema, with no undeclared field', async () => {
  await using directory = await mkdtempDisposable(join(tmpdir(), 'tgmirror-contracts-'));
  const clock = new OffsetClock();
  const sandbox = await startSandbox({ clock });
  onTestFinished(() => sandbox.close());
  sandbox.telegram.settings.throttles = false;
  const channel = sandbox.telegram.addChannel({ username: 'news' });
  const bird = sandbox.x.addAccount('bird');
  const accounts = [sandbox.bluesky.addAccount('sky'), sandbox.mastodon.addAccount('toot'), bird];
  const settings = { ...createSandboxConfig(sandbox, [{ from: channel, to: accounts }]), log_level: 'silent' };
  await writeFile(join(directory.path, 'tgmirror.yaml'), JSON.stringify(settings));
  await using runtime = await openRuntime({
    config: loadConfig({ cwd: directory.path, env: {}, providers: PROVIDERS }).config,
    clock,
  });

  const checkedNames = new Set<string>();
  async function call<Name extends OperationName>(name: Name, input = {}) {
    const result = await runtime.call(name, input);
    const json = JSON.parse(JSON.stringify(result));
    // Parsing removes undeclared fields, so the comparison detects them.
    expect(contracts[name].output.parse(json), name).toEqual(json);
    expect(json, name).not.toEqual([]);
    checkedNames.add(name);
    return result;
  }

  await runtime.syncConfiguration();
  const login = await call('accounts.login', { account: 'bird' });
  const redirect = await fetch(login.authorization_url, { redirect: 'manual' });
  await call('accounts.login', { account: 'bird', redirected_url: redirect.headers.get('location') });
  await call('accounts.token', { account: 'bird' });

  const message = channel.post({ text: 'Harbour', photo: await createImage() });
  const ref = `@news/${message.message_id}`;
  await call('poll');
  const reactions = [{ type: { type: 'emoji', emoji: '👍' }, total_count: 1 }];
  const { chat, message_id, date } = message;
  await call('ingest', { updates: { update_id: 900, message_reaction_count: { chat, message_id, date, reactions } } });
  await runtime.jobs.recordHeartbeat(['poll']);
  await call('status');
  await call('preview', { ref, rules: { include: [{ kind: ['photo'] }], replace: [{ find: 'Har' }] } });
  await call('rules.suggest', { chat: '@news' });
  await call('backfill', { chat: '@news' });

  sandbox.mastodon.faults.once({ operation: 'create' }, { kind: 'status', status: 422 });
  sandbox.x.faults.once({ operation: 'create' }, { kind: 'status', status: 503 });
  await runtime.catchUp();
  clock.advance(3 * MINUTE);
  await runtime.catchUp();
  await call('publications.list');
  await call('publications.retry', { ref, account: 'toot' });
  await call('publications.resolve', { ref, account: 'bird', resend: true });
  bird.settings.premium = false;
  sandbox.mastodon.faults.once({ operation: 'edit' }, { kind: 'status', status: 422, body: { error: 'Closed' } });
  await call('edit', { ref, text: 'Harbour at dawn' });
  await runtime.catchUp();
  await call('publications.dismiss', { ref, account: 'toot' });
  await call('publications.replace', { ref, account: 'bird' });
  await call('publications.show', { ref });
  await call('messages.show', { ref });
  await call('publications.retract', { ref });
  await call('publications.release');

  await call('chats.list');
  await call('messages.list');
  await call('messages.search', { query: 'harbour' });
  await call('updates.list');
  sandbox.telegram.push({ channel_post: { message_id: 'invalid' } });
  await call('schedules.add', { name: 'hourly', interval_seconds: 3600 });
  await call('schedules.run-due');
  await call('updates.list', { parked: true });
  await call('updates.retry');
  await call('schedules.list');
  await call('schedules.runs');
  for (const verb of ['disable', 'enable', 'remove']) await call(`schedules.${verb}`, { name: 'hourly' });
  await call('intake.resume');
  await call('accounts.pause', { account: 'sky' });
  await call('accounts.list');
  await call('doctor');
  await call('accounts.resume', { account: 'sky' });

  const exportPath = join(directory.path, 'result.json');
  await writeFile(exportPath, JSON.stringify(EXPORT));
  await call('import', { path: exportPath });

  const sent = await call('send', { chat: '@news', text: 'Vote', buttons: [[{ text: 'Yes', callback_data: 'y' }]] });
  await call('answer', { callback_id: channel.pressButton(sent.message_ids[0], 'y') });
  await call('reply', { ref: sent.ref, text: 'Results' });
  await call('react', { ref: sent.ref, emoji: '👍' });
  await call('pin', { ref: sent.ref });
  await call('forward', { ref: sent.ref, to: '@news' });
  await call('copy', { ref: sent.ref, to: '@news' });
  await call('delete', { ref: sent.ref });

  const vanished = [channel.post('First'), channel.post('Second')];
  await call('poll');
  for (const { message_id } of vanished) channel.delete(message_id);
  for (let pass = 0; pass < 2; pass++) {
    clock.advance(MINUTE);
    await call('deletions.check');
  }
  await call('deletions.list');
  await call('deletions.confirm', { ref: `@news/${vanished[0].message_id}` });
  await call('deletions.dismiss', { chat: '@news' });

  // The providers' actions share their handlers and their output schema, so one provider covers them.
  await call('mastodon.mirror_telegram_message', { message: channel.post('Submitted') });
  await call('mastodon.flush_due_media_groups');
  const { publications } = await call('mastodon.create_post', { text: 'Hello' });
  for (const verb of ['like', 'repost', 'delete_post'])
    await call(`mastodon.${verb}`, { url: publications[0].urls[0] });
  await call('actions', { actions: [{ action: 'mastodon.create_post', params: { text: 'Listed' } }] });

  const { provider, ...newSettings } = sandbox.mastodon.addAccount('fans').config;
  await call('accounts.providers');
  await call('accounts.add', { account: 'fans', provider, settings: newSettings });
  await call('accounts.update', { account: 'fans', secrets: { access_token: newSettings.access_token } });
  const { route } = await call('routes.add', { from: '@news', to: ['fans'] });
  await call('routes.update', { route: route.id, keys: { language: 'en' } });
  await call('routes.list');
  await call('routes.remove', { route: route.id });
  await call('accounts.remove', { account: 'fans' });
  await call('reload');
  await call('prune');
  await call('forget', { chat: '-1000000000077', yes: true });
  await call('bot.logout');

  const actionNames = Object.keys(actions).filter((name) => name.startsWith('mastodon.'));
  expect(checkedNames).toEqual(new Set([...Object.keys(operations), ...actionNames]));
});
