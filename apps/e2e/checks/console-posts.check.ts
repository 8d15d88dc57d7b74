import { expect, test } from 'vitest';
import { expectPoll } from '../test/support/wait.ts';
import { expectText } from './support/browser.ts';
import { openConsole } from './support/console.ts';

test('Show more passes 100 posts, and moves the keyboard focus to the first added one', async () => {
  const { tab, posts, channel, waitUntilIdle, openScreen } = await openConsole();
  for (let index = 1; index <= 110; index++) channel.post(`Post ${index}`);
  await waitUntilIdle();
  await openScreen('Posts');
  await expectText(posts.first(), 'Post 110');
  for (let count = 20; count < 110; count += 20) {
    expect(await posts.count()).toBe(count);
    await tab.getByRole('button', { name: 'Show more' }).press('Enter');
    await expectText(tab.locator(':focus .text'), new RegExp(`^Post ${110 - count}$`));
  }
  await tab.reload();
  await expectPoll(() => posts.count()).toBe(110);
  expect(await tab.getByRole('button', { name: 'Show more' }).count()).toBe(0);
});

test('the filters are in the URL, and survive a reload and a visit to a post', async () => {
  const { tab, posts, channel, post, postFailing, openScreen } = await openConsole();
  await post('Fine');
  await postFailing('Rejected');
  const listTexts = () => posts.locator('.text').allTextContents();
  await openScreen('Posts');
  await tab.getByLabel('Chat').selectOption(String(channel.id));
  await tab.getByLabel('Status').selectOption('Failed');
  await tab.getByLabel('Account', { exact: true }).selectOption('Bluesky');
  await expectText(tab.locator('#posts'), 'No post found');
  await tab.getByLabel('Account', { exact: true }).selectOption('Mastodon');
  expect(new URL(tab.url()).search).toBe(`?chat=${channel.id}&status=failed&account=toot`);
  await tab.reload();
  await expectPoll(listTexts).toEqual(['Rejected']);
  await posts.getByRole('link', { name: 'Details' }).click();
  await tab.getByRole('article', { name: 'Mastodon' }).waitFor();
  await tab.goBack();
  await expectPoll(listTexts).toEqual(['Rejected']);
  expect(await tab.getByLabel('Status').inputValue()).toBe('failed');
});

test('a post opens by keyboard to its full text, what each network shows, its timeline and its cost', async () => {
  const { tab, posts, sky, postFailing } = await openConsole();
  const text = Array.from({ length: 30 }, (_, index) => `Sentence number ${index}.`).join(' ');
  await postFailing(text);
  await posts.getByRole('link', { name: 'Details' }).press('Enter');
  await expectText(tab.locator('#original .text'), text);
  expect(await tab.locator(':focus').textContent()).toBe('In Telegram');
  const locateCopy = (name: string) => tab.getByRole('article', { name, exact: true });
  expect(await locateCopy('Bluesky').locator('.text').allTextContents()).toEqual(sky.getTexts());
  await expectText(locateCopy('X'), /Cost \$0\.\d+/);
  await locateCopy('Mastodon').getByRole('button', { name: 'Retry' }).click();
  await expectText(locateCopy('Mastodon').getByRole('list', { name: 'Timeline' }), /rejected.*blocked word.*Published/);
});
