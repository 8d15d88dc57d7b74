import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { expectPoll } from '../test/support/wait.ts';
import { requestAuthorization } from '../test/support/x-oauth.ts';
import { expectText } from './support/browser.ts';
import { openBuiltConsole } from './support/console.ts';

const readConfigFile = (directory: string) => readFileSync(join(directory, 'tgmirror.yaml'), 'utf8');

test('a second channel gets a new account and a signature rule in the browser, while the first keeps posting', async () => {
  const { tab, dialog, openScreen, confirmDialog, directory, sandbox, channel, toot } = await openBuiltConsole();
  const sport = sandbox.telegram.addChannel({ username: 'sport_news' });
  const scores = sandbox.mastodon.addAccount('scores');
  const firstChannelTexts: string[] = [];
  const timer = setInterval(() => {
    firstChannelTexts.push(`News ${firstChannelTexts.length}`);
    channel.post(firstChannelTexts.at(-1));
  }, 400);
  onTestFinished(() => clearInterval(timer));

  await openScreen('Accounts');
  await tab.getByRole('button', { name: 'Add account' }).click();
  await dialog.getByLabel('Network').selectOption('Mastodon');
  await dialog.getByLabel('Name', { exact: true }).fill('scores');
  await dialog.locator('[name="settings.url"]').fill(scores.config.url);
  await dialog.getByLabel('Access token').fill('wrong-token-0123456789');
  await dialog.getByRole('button', { name: 'Check and add' }).click();
  await expectText(dialog.getByRole('alert'), 'access token');
  await dialog.getByLabel('Access token').fill(scores.config.access_token);
  await confirmDialog('Check and add');

  await openScreen('Rules');
  await tab.getByRole('button', { name: 'Add channel' }).click();
  await dialog.getByLabel('Channel').fill('@sport_news');
  await dialog.getByLabel('Mastodon (scores)').check();
  await confirmDialog('Check and add');
  await expectText(tab.locator('#comparison'), 'No posts yet');
  await tab.getByRole('button', { name: 'Add replacement' }).click();
  await tab.keyboard.type('Subscribe | Send news');
  await tab.getByRole('button', { name: 'Save' }).click();
  await expectText(tab.locator('#toast'), 'Saved');

  sport.post('Goal!\n\nSubscribe | Send news');
  await expectPoll(() => scores.getTexts()).toEqual(['Goal!']);
  clearInterval(timer);
  await expectPoll(() => toot.getTexts()).toEqual(firstChannelTexts);
  await openScreen('Posts');
  await expectText(tab.locator('#posts'), 'Goal!');
  expect(readConfigFile(directory)).not.toContain(scores.config.access_token);
});

test("a suggested rule applies with one click, and shows its effect and X's saving before it is saved", async () => {
  const { tab, openScreen, directory, channel, bird } = await openBuiltConsole();
  const signature = 'Subscribe: https://example.com/join';
  for (const word of 'Ridge Lake Harbour Bridge Market Station Forest Tower Valley Museum'.split(' '))
    channel.post(`${word}\n\n${signature}`);
  await expectPoll(() => bird.getTexts().length).toBeGreaterThan(0);
  await expectText(tab.locator('#posts'), 'Museum');
  await openScreen('Rules');
  await tab.getByRole('button', { name: 'Apply' }).click();
  const comparison = tab.locator('#comparison');
  await expectText(comparison, /affect 10 of the last 10 posts.*cost on X: \$[\d.]+ → \$[\d.]+ \$[\d.]+ less/);
  await expectText(comparison.locator('[data-side=after] .text').first(), /^Museum$/);
  await tab.getByLabel('Footer').fill('From Telegram');
  await comparison.getByRole('button', { name: 'X', exact: true }).click();
  await expectText(comparison.locator('[data-side=after] .text').first(), /^Museum\n\nFrom Telegram$/);

  await openScreen('Posts');
  await openScreen('Rules');
  expect(readConfigFile(directory)).not.toContain('From Telegram');
  await tab.getByRole('button', { name: 'Save' }).click();
  await tab.getByText('No unsaved changes').waitFor();
  expect(readConfigFile(directory)).toMatch(/From Telegram/);
  await tab.getByLabel('Find', { exact: true }).fill('/(/');
  await expectText(tab.locator('.route-form [role=alert]'), 'replace');
});

test('an edited file is reported until Reload, and a read-only one cannot be saved', async () => {
  const { tab, openScreen, directory, config, saveConfig } = await openBuiltConsole();
  config.routes[0].footer = 'Edited';
  saveConfig();
  await tab.getByRole('button', { name: 'Reload' }).click();
  await tab.getByText('All healthy').waitFor();
  chmodSync(join(directory, 'tgmirror.yaml'), 0o444);
  await openScreen('Rules');
  await tab.getByText('The configuration file is read-only').waitFor();
  await tab.getByLabel('Footer').fill('Changed');
  await tab.getByRole('button', { name: 'Discard' }).waitFor();
  expect(await tab.getByRole('button', { name: 'Save' }).count()).toBe(0);
});

test('a replaced credential restarts a stopped account, and no response has the secret', async () => {
  const { tab, attentionRegion, dialog, confirmDialog, channel, toot } = await openBuiltConsole((environment) => {
    environment.config.accounts.toot = { ...environment.toot.config, access_token: 'expired-token-0123456789' };
    environment.saveConfig();
  });
  const bodies: Promise<string>[] = [];
  tab.on('response', (response) => bodies.push(response.text().catch(() => '')));
  channel.post('Waits');
  await attentionRegion.getByRole('button', { name: 'Replace credential' }).click();
  await dialog.getByLabel('Access token').fill(toot.config.access_token);
  await confirmDialog('Check and save');
  await expectPoll(() => toot.getTexts()).toEqual(['Waits']);
  await expectText(attentionRegion, 'Nothing needs you');
  expect((await Promise.all(bodies)).join()).not.toMatch(new RegExp(`${toot.config.access_token}|expired-token`));
});

test('an X account is added, logged in and removed', async () => {
  const { tab, dialog, openScreen, confirmDialog, directory, sandbox } = await openBuiltConsole();
  const { config } = sandbox.x.addAccount('second');
  await openScreen('Accounts');
  await tab.getByRole('button', { name: 'Add account' }).click();
  await dialog.getByLabel('Network').selectOption('X');
  await dialog.getByLabel('Name', { exact: true }).fill('second');
  await dialog.getByText('More settings').click();
  for (const key of ['url', 'client_id', 'client_secret'])
    await dialog.locator(`[name="settings.${key}"]`).fill(config[key]);
  await dialog.getByRole('button', { name: 'Check and add' }).click();
  const authorizationUrl = await dialog.getByRole('link', { name: 'Open the authorization page' }).getAttribute('href');
  expect(new URL(authorizationUrl).hostname).toBe('127.0.0.1');
  await dialog.getByLabel('Address').fill(await requestAuthorization(authorizationUrl));
  await confirmDialog('Finish');
  await expectText(tab.locator('#toast'), 'Logged in to X as second');
  await tab.getByRole('button', { name: 'Remove X (second)' }).click();
  await confirmDialog('Remove');
  expect(readConfigFile(directory)).not.toContain('second');
});

test("a copy with markup is shown as readers see it, in a post and in a rule's comparison", async () => {
  const { tab, posts, openScreen, channel } = await openBuiltConsole(({ sandbox, config, saveConfig }) => {
    config.accounts.server = sandbox.discord.addAccount('server').config;
    config.routes[0].to = ['server'];
    saveConfig();
  });
  const url = 'https://example.com/a';
  const text = 'Sale 2*3_4 <i>here';
  const entities = [
    { type: 'bold', offset: 0, length: 4 },
    { type: 'text_link', offset: text.indexOf('here'), length: 4, url },
  ];
  channel.post({ text, entities });
  async function expectFormattedText(copy: Locator) {
    await expectPoll(() => copy.allTextContents()).toEqual([text]);
    expect(await copy.locator('[data-styles=bold]').textContent()).toBe('Sale');
    expect(await copy.getByRole('link', { name: 'here' }).getAttribute('href')).toBe(url);
  }
  await posts.getByRole('link', { name: 'Details' }).click();
  await expectFormattedText(tab.getByRole('article', { name: 'Discord' }).locator('.text'));
  await openScreen('Rules');
  await expectFormattedText(tab.locator('#comparison .text').first());
});

test('with 600 accounts the screens stay short, and an account is found by its name', async () => {
  const { tab, posts, openScreen, channel } = await openBuiltConsole(({ sandbox, config, saveConfig }) => {
    const accounts = Array.from({ length: 597 }, (_, index) => sandbox.mastodon.addAccount(`city${index}`));
    for (const account of accounts) config.accounts[account.name] = account.config;
    config.routes[0].to = Object.keys(config.accounts);
    saveConfig();
  });
  channel.post('Everywhere');
  await expectText(posts, 'and 592 more');
  expect(await tab.locator('.account').count()).toBe(6);
  await openScreen('Accounts');
  await tab.getByText('12 of 600').waitFor();
  await tab.keyboard.press('/');
  await tab.keyboard.type('city596');
  await expectText(tab.locator('.account h3'), /^Mastodon \(city596\)[^\n]*$/);
  await openScreen('Rules');
  await tab.getByText('600 of 600 selected').waitFor();
  expect(await tab.locator('*').count()).toBeLessThan(1000);
});
