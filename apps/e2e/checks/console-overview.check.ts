import { DAY, MINUTE } from '@tgmirror/base';
import { createImage } from '@tgmirror/sandbox';
import { expect, test } from 'vitest';
import { createEntity } from '../test/support/content.ts';
import { createOperatorPageEnvironment, PAGE_TOKEN } from '../test/support/operator-page-environment.ts';
import { expectPoll } from '../test/support/wait.ts';
import { expectText, getImageWidths, hasHorizontalScroll, openTab, PHONE } from './support/browser.ts';
import { openConsole } from './support/console.ts';

test('the token logs in with a cookie that scripts cannot read, and logging out ends the session', async () => {
  const { daemon } = await createOperatorPageEnvironment();
  const tab = await openTab();
  await tab.goto(daemon.url);
  await tab.getByLabel('Token').fill('wrong');
  await tab.keyboard.press('Enter');
  await tab.getByText('The token is invalid').waitFor();
  await tab.getByLabel('Token').fill(PAGE_TOKEN);
  await tab.keyboard.press('Enter');
  await tab.getByText('All healthy').waitFor();
  expect(await tab.evaluate('document.cookie')).toBe('');

  await tab.getByRole('button', { name: 'Log out' }).click();
  await tab.getByLabel('Token').waitFor();
  expect((await tab.goto(daemon.url))?.status()).toBe(401);
});

test('a post appears without a reload, with its thumbnail and its publications, and follows an edit', async () => {
  const { tab, posts, toot, post, edit } = await openConsole();
  const message = await post({ text: 'First light', photo: await createImage() });
  await expectPoll(() => getImageWidths(posts.locator('img'))).toEqual([320]);
  await expectText(posts, /Bluesky published.*Mastodon published.*X published/);
  const remoteLink = posts.getByRole('link', { name: 'Mastodon' });
  expect(await remoteLink.getAttribute('href')).toBe(toot.getTimeline()[0]?.url);

  await remoteLink.focus();
  await edit(message, 'Last light');
  await post('A newer one');
  await expectText(posts, /A newer one.*Last light/s);
  expect(await tab.locator(':focus').textContent()).toContain('Mastodon');
  await expectText(tab.locator('#activity .legend'), 'Mastodon 2');
});

test('markup in a post stays text, and only HTTP URLs become links', async () => {
  const { posts, post } = await openConsole();
  const text = '<img src=x onerror="alert(1)"><b>Bold</b> &amp; press here';
  await post({ text, entities: [createEntity(text, 'here', { type: 'text_link', url: 'javascript:alert(1)' })] });
  await expectText(posts.locator('.text'), text);
  expect(await posts.locator('.text :is(img, b, a)').count()).toBe(0);
});

test('search finds words and a pasted link, by keyboard', async () => {
  const { tab, posts, daemon, channel, post } = await openConsole();
  await post('The ridge is open');
  await post('The lake is frozen');
  const listTexts = () => posts.locator('.text').allTextContents();
  await tab.keyboard.press('/');
  await tab.keyboard.type('ridge');
  await expectPoll(listTexts).toEqual(['The ridge is open']);
  await tab.getByRole('searchbox').fill('https://t.me/news/2');
  await expectPoll(listTexts).toEqual(['The lake is frozen']);
  await tab.getByRole('searchbox').fill('https://t.me/news/99');
  await expectText(tab.locator('#posts'), 'The bot has not seen');
  await tab.keyboard.press('Escape');
  await expectPoll(listTexts).toHaveLength(2);
  await tab.goto(`${daemon.url}/?query=${channel.id}/1`);
  await expectPoll(listTexts).toEqual(['The ridge is open']);
});

test('a failed post is retried, and keyboard focus stays in its section', async () => {
  const { tab, attentionRegion, toot, postFailing } = await openConsole();
  await postFailing('Rejected once');
  await expectText(attentionRegion, 'Mastodon rejected the request.');
  expect(await attentionRegion.textContent()).not.toContain('HTTP');
  await expectPoll(() => tab.title()).toBe('(1) tgmirror');
  await attentionRegion.getByRole('button', { name: 'Retry on Mastodon' }).press('Enter');
  await expectText(tab.locator('#toast'), 'Published on Mastodon.');
  await expectText(attentionRegion, 'Nothing needs you');
  expect(toot.getTexts()).toEqual(['Rejected once']);
  expect(await tab.locator(':focus').textContent()).toBe('Needs you');
});

test('a held post is resolved, and an invalid URL leaves the dialog open', async () => {
  const { attentionRegion, dialog, confirmChoice, bird, postHeld } = await openConsole();
  await postHeld('Did it arrive?');
  await attentionRegion.getByRole('button', { name: 'Resolve on X' }).click();
  await dialog.getByLabel('URL', { exact: true }).fill('somewhere');
  await dialog.getByRole('button', { name: 'Resolve' }).click();
  await expectText(dialog.getByRole('alert'), 'somewhere');
  expect(await dialog.getByRole('textbox').inputValue()).toBe('somewhere');

  await confirmChoice('send it again', 'Resolve');
  await expectText(attentionRegion, 'Nothing needs you');
  await expectPoll(() => bird.getTexts()).toEqual(['Did it arrive?']);
});

test('retracting requires confirmation, and works on one account or all', async () => {
  const { tab, posts, dialog, confirmChoice, accounts, post } = await openConsole();
  await post('Oops');
  const retract = posts.getByRole('button', { name: 'Retract' });
  const countRemotePosts = () => accounts.map((account) => account.getTexts().length);
  await retract.press('Enter');
  await tab.keyboard.press('Enter');
  await dialog.waitFor({ state: 'hidden' });
  expect(countRemotePosts()).toEqual([1, 1, 1]);

  await retract.click();
  await confirmChoice('Only on X', 'Retract');
  await expectPoll(countRemotePosts).toEqual([1, 1, 0]);
  await retract.click();
  await confirmChoice('Everywhere', 'Retract');
  await expectPoll(countRemotePosts).toEqual([0, 0, 0]);
  await expectText(posts, /Bluesky retracted.*Mastodon retracted.*X retracted/);
});

test.for([
  ['Catch up', ['Meanwhile', 'Afterwards']],
  ['Skip waiting posts', ['Afterwards']],
] as const)('an account is paused, and resumed with "%s"', async ([choice, expected]) => {
  const { tab, locateAccount, confirmChoice, toot, post } = await openConsole();
  await tab.getByRole('button', { name: 'Pause Mastodon' }).click();
  await expectText(locateAccount('mastodon'), 'Paused');
  await post('Meanwhile');
  await expectText(locateAccount('mastodon'), /Waiting1Lag\d+ /);
  await tab.getByRole('button', { name: 'Resume Mastodon' }).click();
  await confirmChoice(choice, 'Resume');
  await post('Afterwards');
  expect(toot.getTexts()).toEqual(expected);
  await expectText(locateAccount('mastodon'), 'Healthy');
});

test('a rate limit shows its remaining time, and a lost connection or session is reported', async () => {
  const { tab, locateAccount, postRateLimited } = await openConsole();
  await postRateLimited('Delayed');
  await expectText(locateAccount('bluesky'), /Rate-limited.*Resumes in(\d+ min|1 h)/);
  await tab.context().setOffline(true);
  await expectText(tab.locator('#connection'), 'Connection lost');
  await tab.context().setOffline(false);
  await tab.getByText('Connection lost').waitFor({ state: 'hidden' });
  await tab.context().clearCookies();
  await tab.getByRole('link', { name: 'Log in again' }).waitFor();
});

test("long words fit a phone's viewport, and the colours follow the system scheme", async () => {
  const { tab, attentionRegion, dialog, postFailing } = await openConsole(PHONE);
  await postFailing(`https://example.com/${'long'.repeat(40)}`);
  await attentionRegion.getByRole('button', { name: 'Drop on Mastodon' }).tap();
  expect((await dialog.boundingBox())?.width).toBeLessThan(PHONE.viewport.width);
  expect(await hasHorizontalScroll(tab)).toBe(false);

  const getBackgroundColor = () => tab.evaluate('getComputedStyle(document.body).backgroundColor');
  const lightBackground = await getBackgroundColor();
  await tab.emulateMedia({ colorScheme: 'dark' });
  await expectPoll(getBackgroundColor).not.toBe(lightBackground);
});

test('logging in returns to the requested URL, also after a wrong token, and never to another origin', async () => {
  const { daemon, post } = await createOperatorPageEnvironment();
  await post('Requested');
  await post('Other');
  const tab = await openTab();
  const requestedUrl = `${daemon.url}/?query=%40news%2F1`;
  await tab.goto(requestedUrl);
  await tab.getByLabel('Token').fill('wrong');
  await tab.keyboard.press('Enter');
  await tab.getByText('The token is invalid').waitFor();
  await tab.getByLabel('Token').fill(PAGE_TOKEN);
  await tab.keyboard.press('Enter');
  await expectText(tab.locator('#posts .text'), /^Requested$/);
  expect(tab.url()).toBe(requestedUrl);

  await tab.goto(`${daemon.url}/login?next=//127.0.0.1:1/posts#token=${PAGE_TOKEN}`);
  await tab.waitForURL(`${daemon.url}/`);
});

test('a double click on Retry does not retry the post that moves under the pointer', async () => {
  const { tab, attentionRegion, toot, postFailing, waitUntilIdle } = await openConsole();
  await postFailing('Older');
  await postFailing('Newer');
  const buttons = attentionRegion.getByRole('button', { name: 'Retry on Mastodon' });
  await expectPoll(() => buttons.count()).toBe(2);
  const box = await buttons.first().boundingBox();
  await tab.mouse.click(box.x + 10, box.y + 10);
  await expectPoll(() => buttons.count()).toBe(1);
  expect(await buttons.boundingBox()).toEqual(box);
  const requests = [];
  tab.on('request', (request) => request.method() === 'POST' && requests.push(request.url()));
  await tab.mouse.down({ clickCount: 2 });
  await tab.mouse.up({ clickCount: 2 });
  await tab.waitForResponse(/overview/);
  await waitUntilIdle();
  expect(requests).toEqual([]);
  expect(toot.getTexts()).toEqual(['Newer']);
});

test('a stopped account and its pending retraction are listed, and Resume fails while the token is bad', async () => {
  const { tab, attentionRegion, dialog, confirmDialog, toot, post, call } = await openConsole();
  await post('False story');
  toot.revoke();
  await call('publications.retract', { ref: '@news/1' });
  await expectText(attentionRegion, /Mastodon has stopped.*False story.*A copy may still be public/s);
  await attentionRegion.getByRole('button', { name: 'Resume Mastodon' }).click();
  await dialog.getByRole('button', { name: 'Resume' }).click();
  await expectText(dialog.getByRole('alert'), 'still rejects');
  expect(await tab.locator('#toast').textContent()).toBe('');
  toot.restore();
  await confirmDialog('Resume');
  await expectText(attentionRegion, 'Nothing needs you');
});

test('an outdated copy and missing media are dismissed', async () => {
  const { sandbox, attentionRegion, post, edit } = await openConsole();
  sandbox.mastodon.faults.once({ operation: 'edit' }, { kind: 'status', status: 422, body: { error: 'Closed' } });
  await edit(await post('First'), 'Second');
  await attentionRegion.getByRole('button', { name: 'Dismiss on Mastodon' }).click();
  await expectText(attentionRegion, 'Nothing needs you');
  await post({ text: 'Look', photo: sandbox.telegram.addFile({ bytes: await createImage(), failure: 'invalid' }) });
  await attentionRegion.getByRole('button', { name: 'Retry media on Bluesky' }).waitFor();
});

test('a possible deletion is confirmed', async () => {
  const environment = await openConsole({}, { route: { deletions: 'ask' } });
  const { attentionRegion, confirmDialog, channel, clock, toot, post, call } = environment;
  await post('Stays');
  await post('Deleted');
  await call('deletions.check');
  channel.delete(2);
  await expectPoll(async () => {
    clock.advance(MINUTE);
    await call('deletions.check');
    return call('deletions.list');
  }).toHaveLength(1);
  await expectText(attentionRegion, 'may have been deleted in Telegram');
  await attentionRegion.getByRole('button', { name: 'Delete copies' }).click();
  await confirmDialog('Delete');
  await expectPoll(() => toot.getTexts()).toEqual(['Stays']);
});

test('an edit leaves a post on its day in the chart', async () => {
  const { tab, clock, post, edit } = await openConsole();
  const message = await post('First');
  const listBars = () => tab.locator('.bars li').allTextContents();
  await tab.reload();
  await expectPoll(async () => (await listBars()).at(-1)).toContain('1 on Mastodon');
  clock.advance(DAY);
  await edit(message, 'Second');
  await tab.clock.setFixedTime(clock.now());
  await tab.reload();
  await expectPoll(async () => (await listBars()).slice(-2).join()).toMatch(/1 on Mastodon.*0 on Mastodon/);
});

test('no screen overflows at 320 px', async () => {
  const { tab, daemon, postFailing } = await openConsole({ ...PHONE, viewport: { width: 320, height: 640 } });
  await postFailing(`https://example.com/${'long'.repeat(40)}`);
  for (const path of ['/', '/posts', '/posts/@news/1', '/rules', '/accounts']) {
    await tab.goto(daemon.url + path);
    await tab
      .locator(path === '/accounts' ? '.account' : '.text')
      .first()
      .waitFor();
    expect(await tab.evaluate('document.documentElement.scrollWidth'), path).toBe(320);
  }
});
