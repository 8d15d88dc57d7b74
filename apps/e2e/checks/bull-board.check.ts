import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { startCommand } from '../test/support/command.ts';
import { createDaemonClient } from '../test/support/daemon-client.ts';
import { createTestEnvironment } from '../test/support/test-environment.ts';
import { getMessageRef } from '../test/support/updates.ts';
import { expectPoll } from '../test/support/wait.ts';
import { expectText, openTab } from './support/browser.ts';

const QUEUE = 'mirror-mastodon';

/** Starts the built command, and opens a tab that is logged in to it. */
async function openLoggedInTab() {
  const environment = await createTestEnvironment();
  const [, url = ''] = await startCommand(environment.directory, ['run']).waitForOutput(/"url":"([^"]+)"/);
  const client = createDaemonClient(url, environment.config.http?.token ?? '');
  const tab = await openTab();
  await tab.goto(`${url}/login#token=${client.token}`);
  await tab.waitForURL(`${url}/`);
  return { ...environment, ...client, tab };
}

test('Bull Board shows the first words of a post and links to the console, and its Retry button posts nothing', async () => {
  const { tab, url, request, channel, toot } = await openLoggedInTab();
  await expectPoll(async () => (await request('/v1/accounts')).body[1].handle).toBeTruthy();
  const message = channel.post({ text: 'Hello <b>you</b>' });
  await tab.goto(`${url}/admin/queues`);
  await tab.getByRole('link', { name: QUEUE }).first().click();
  await tab.getByRole('link', { name: /^completed/i }).click();
  await expectText(tab.locator('main'), `publish ${getMessageRef(message)} “Hello <b>you</b>” → toot: published`);
  const consoleLink = tab.getByRole('link', { name: 'Show in the console' }).first();
  const [consoleTab] = await Promise.all([tab.context().waitForEvent('page'), consoleLink.click()]);
  await expectText(consoleTab.locator('main'), 'Hello <b>you</b>');
  await consoleTab.close();

  const retried = tab.waitForResponse(/\/retry\//);
  await tab.getByRole('button', { name: 'Retry all' }).click();
  await tab.getByRole('button', { name: 'Confirm' }).click();
  expect((await retried).status()).toBe(200);
  channel.post({ text: 'Last' });
  await expectPoll(() => toot.getTexts()).toEqual(['Hello <b>you</b>', 'Last']);
});

test("Bull Board shows the reason why a producer's waiting job is not removed", async () => {
  const { tab, url, post, channel } = await openLoggedInTab();
  const job = { name: 'mirror_telegram_message', data: { message: channel.post({ text: 'Later' }) } };
  await post(`/admin/queues/api/queues/${QUEUE}/add`, { ...job, options: { delay: 600_000 } });
  await tab.goto(`${url}/admin/queues/queue/${QUEUE}?status=delayed`);
  await tab.getByRole('button', { name: 'Clean all' }).click();
  await tab.getByRole('alertdialog').getByRole('button', { name: 'Clean all' }).click();
  await expectText(tab.locator('body'), /Forbidden.*the only copy of its post/);
});

test("Bull Board names a misspelt key, and its Duplicate button runs a producer's job again", async () => {
  const { tab, url, post, channel, toot } = await openLoggedInTab();
  const addJob = (data: object, options = {}) =>
    post(`/admin/queues/api/queues/${QUEUE}/add`, { name: 'mirror_telegram_message', data, options });
  const message = channel.post({ text: 'Hello' });
  await addJob({ update: { update_id: 1, chanel_post: message } }, { jobId: 'misspelt' });
  await tab.goto(`${url}/admin/queues/queue/${QUEUE}/misspelt`);
  await expectText(tab.locator('main'), 'data.update.chanel_post: unknown key; did you mean channel_post?');

  await addJob({ message }, { jobId: 'original' });
  await tab.goto(`${url}/admin/queues/queue/${QUEUE}/original`);
  await expectText(tab.locator('main'), '“Hello” → toot: published');
  await tab.getByRole('button', { name: 'Duplicate' }).click();
  const added = tab.waitForResponse(/\/add$/);
  await tab.getByRole('dialog').getByRole('button', { name: 'Duplicate' }).click();
  await added;
  await tab.goto(`${url}/admin/queues/queue/${QUEUE}?status=completed`);
  await expectPoll(() => tab.getByText(/^mirror_telegram_message .*“Hello”/).count()).toBe(2);
  expect(toot.getTexts()).toEqual(['Hello']);
});

test('a cross-origin page cannot use the session cookie', async () => {
  const { tab, url, request } = await openLoggedInTab();
  const form = `<form method="post" action="${url}/v1/schedules/run-due"><button>Go</button></form>`;
  const site = createServer((_, response) => response.setHeader('content-type', 'text/html').end(form));
  await once(site.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void site.close());

  await tab.goto(`http://127.0.0.1:${(site.address() as AddressInfo).port}`);
  const pause = `fetch('${url}/admin/queues/api/queues/pause', { method: 'PUT', credentials: 'include' })`;
  await expect(tab.evaluate(pause)).rejects.toThrow('Failed to fetch');
  await tab.getByRole('button').click();
  await expectText(tab.locator('body'), '"code":"forbidden"');
  expect((await request('/admin/queues/api/queues')).text).not.toContain('"isPaused":true');
});
