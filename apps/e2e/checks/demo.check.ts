import { createImage } from '@tgmirror/sandbox';
import type { BrowserContextOptions, Locator, Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { startCommand } from '../test/support/command.ts';
import { createTempDirectory } from '../test/support/test-environment.ts';
import { expectPoll } from '../test/support/wait.ts';
import { expectText, getImageWidths, hasHorizontalScroll, openTab, PHONE } from './support/browser.ts';

/** Starts the built `tgmirror demo`, opens its page, and waits until the samples are published. */
async function openDemo(options?: BrowserContextOptions) {
  const directory = createTempDirectory();
  const demo = startCommand(directory, ['demo'], { env: { TMPDIR: directory } });
  const [url] = await demo.waitForOutput(/http:\/\/127\.0\.0\.1:\d+(?=\s)/);
  const tab = await openTab(options);
  await tab.goto(url);
  const getRegion = (name: string) => tab.getByRole('region', { name, exact: true, includeHidden: true });
  await getRegion('X').waitFor({ state: 'attached' });
  const timelines = await tab.locator('main > section:not(#channel)').all();
  for (const timeline of timelines) await expectText(timeline, /footbridge is repaired.*Saturday at 8:30/s);

  const textInput = tab.getByRole('textbox');
  const clickPostButton = (text: string, name: string) =>
    tab.locator('#channel article', { hasText: text }).getByRole('button', { name, exact: true }).click();
  async function submitPost(text: string) {
    await textInput.fill(text);
    await tab.keyboard.press('Control+Enter');
    await expectText(getRegion('Telegram').locator('.feed'), text);
    await tab.getByRole('button', { name: 'Post', exact: true }).waitFor();
  }
  return { demo, tab, timelines, textInput, getRegion, clickPostButton, submitPost };
}

const createImageFile = async (width: number, height: number) => ({
  name: 'hills.jpg',
  mimeType: 'image/jpeg',
  buffer: await createImage({ width, height }),
});

/** Expects each link of `tab` to lead to a page on loopback, and returns their URLs. */
async function expectLocalLinks(tab: Page): Promise<string[]> {
  const urls = new Set<string>(await tab.locator('a[href]').evaluateAll((links) => links.map((link) => link.href)));
  for (const url of urls) {
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
    expect([url, (await tab.request.get(url)).status()]).toEqual([url, 200]);
  }
  return [...urls];
}

const isInViewport = (element: Locator): Promise<boolean> =>
  element.evaluate((node) => {
    const { top, bottom, height } = node.getBoundingClientRect();
    return height > 0 && top >= 0 && bottom <= innerHeight;
  });

test('posts, edits and deletions reach each timeline, and a rejection is explained', async () => {
  const { demo, tab, timelines, getRegion, clickPostButton, submitPost } = await openDemo();
  await submitPost('Hello <b>wrold</b>');
  for (const timeline of timelines) await expectText(timeline, 'Hello <b>wrold</b>');

  await clickPostButton('wrold', 'Edit');
  await submitPost('Hello world');
  for (const timeline of timelines) {
    await expectText(timeline, 'Hello world');
    await expectPoll(() => timeline.textContent()).not.toContain('wrold');
  }

  await clickPostButton('shuttle bus', 'Edit');
  await submitPost('The shuttle bus is free.');
  await expectText(getRegion('X'), /waiting.*does not edit the post/);

  await submitPost('The footbridge is repaired, and the lake path is open again.');
  await expectText(getRegion('X'), /failed X rejected the text as a duplicate/);
  await expectText(getRegion('Telegram'), 'failed on X');

  await clickPostButton('Hello world', 'Delete');
  for (const timeline of timelines) await expectPoll(() => timeline.textContent()).not.toContain('Hello world');

  expect((await demo.stop('SIGINT')).code).toBe(0);
  await expectText(tab.getByRole('status'), 'Demo stopped');
});

test('the samples show rules, a deletion and a correction, and every link stays in the demo', async () => {
  const { tab, timelines, getRegion } = await openDemo();
  for (const timeline of timelines) {
    await expectText(timeline, /skipped.*exclude rule.*retracted.*deleted in Telegram/s);
    await expectText(timeline, 'costs €4');
    expect(await timeline.textContent()).not.toMatch(/Subscribe|Summit Sports|under the mat/);
  }
  await expectLocalLinks(tab);

  await getRegion('X').getByRole('link', { name: 'example.com/ridge' }).click();
  await expectText(tab.locator('main'), /This link leaves the demo.*https:\/\/example\.com\/ridge/);
  await tab.goBack();
  await tab.getByRole('button', { name: 'Correction' }).click();
  await expectPoll(() => getRegion('X').locator('article').count()).toBe(2);
  await getRegion('X').getByTitle('Open this post').first().click();
  await tab.waitForURL(/\/copies\/x\/\d+$/);
  await expectText(tab.locator('main'), /costs €14.*Correction:.*costs €4/s);

  const [consoleTab] = await Promise.all([
    tab.context().waitForEvent('page'),
    tab.getByRole('link', { name: 'Console' }).click(),
  ]);
  await expectText(consoleTab.locator('main'), 'Saturday at 8:30');
  expect(consoleTab.url()).not.toContain('token');
  const consoleLinks = await expectLocalLinks(consoleTab);
  expect(consoleLinks.join()).toContain(encodeURIComponent('https://example.com/ridge'));

  const rows = await (await consoleTab.request.get(new URL('/v1/publications', consoleTab.url()).href)).json();
  const copies = rows.filter((row) => row.text.includes('8:30'));
  expect(copies).toHaveLength(timelines.length);
  for (const { urls } of copies) {
    await tab.goto(urls[0]);
    await expectText(tab.locator('main article'), /^The ridge trail opens on Saturday at 8:30/);
  }
  await consoleTab.goto(new URL(`/posts/${copies[0].ref}`, consoleTab.url()).href);
  await expectText(consoleTab.locator('main'), 'Saturday at 8:30');
  expect((await expectLocalLinks(consoleTab)).join()).toContain(encodeURIComponent('https://t.me/ridge_walks/'));
});

test('the composer loses and publishes no text by accident, and an image opens uncropped', async () => {
  const { tab, timelines, textInput, getRegion, clickPostButton } = await openDemo();
  await textInput.fill('An unfinished draft');
  await clickPostButton('Saturday', 'Edit');
  await textInput.fill('The trail opens on Sunday.');
  // The delay lets the response arrive between the two clicks.
  await tab.getByRole('button', { name: 'Save' }).dblclick({ delay: 250 });
  await expectText(getRegion('X'), 'opens on Sunday');
  expect(await textInput.inputValue()).toBe('An unfinished draft');

  const upload = Promise.withResolvers<void>();
  await tab.route('**/posts', (route) => upload.promise.then(() => route.continue()));
  await tab.locator('input[type=file]').setInputFiles(await createImageFile(300, 1200));
  await textInput.fill('Hills');
  await tab.keyboard.press('Control+Enter');
  await tab.getByRole('button', { name: 'Sending…' }).waitFor();
  await tab.keyboard.type('The next post');
  upload.resolve();
  const getThumbnail = (region: Locator) => region.locator('article', { hasText: /^Hills/ }).locator('.thumbnail img');
  for (const timeline of timelines) await expectPoll(() => getImageWidths(getThumbnail(timeline))).toEqual([300]);
  expect(await textInput.inputValue()).toBe('The next post');
  expect(await tab.locator('#channel .feed').textContent()).not.toContain('unfinished');

  await getThumbnail(getRegion('X')).click();
  const image = tab.getByRole('dialog').locator('img');
  await expectPoll(() => isInViewport(image)).toBe(true);
  const box = await image.boundingBox();
  expect(box.height / box.width).toBeCloseTo(4, 1);
  await tab.keyboard.press('Escape');

  await textInput.fill('a'.repeat(5000));
  await tab.keyboard.press('Control+Enter');
  await expectText(tab.getByRole('alert'), 'at most 4096');
  await expectPoll(() => textInput.inputValue()).toHaveLength(5000);
});

test('a phone shows the result of a post or an edit without scrolling', async () => {
  const { tab, timelines, textInput, getRegion, clickPostButton } = await openDemo({
    ...PHONE,
    viewport: { width: 320, height: 568 },
  });
  const tapButton = (name: string) => tab.getByRole('button', { name, exact: true }).tap();
  const expectVisibleCopy = (hasText: string) =>
    expectPoll(() => isInViewport(getRegion('Mastodon').locator('article', { hasText }))).toBe(true);
  await tapButton('Mastodon');
  const visibilities = await Promise.all(timelines.map((timeline) => timeline.isVisible()));
  expect(visibilities.filter(Boolean)).toHaveLength(1);
  await textInput.fill('From a phone');
  await tapButton('Post');
  await expectVisibleCopy('From a phone');
  expect(await tab.evaluate('scrollY')).toBe(0);
  expect(await hasHorizontalScroll(tab)).toBe(false);

  // Two taps in a row on Post would be a double tap, which submits once.
  await textInput.tap();
  await tapButton('Post');
  await expectText(tab.getByRole('alert'), 'The post is empty');
  await tapButton('Telegram');
  await clickPostButton('Saturday', 'Edit');
  await textInput.fill('It opens on Sunday.');
  await tapButton('Save');
  await expectVisibleCopy('on Sunday');
});
