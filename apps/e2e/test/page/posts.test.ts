import { createImage } from '@tgmirror/sandbox';
import { imageSize } from 'image-size';
import { expect, test } from 'vitest';
import { createEntity, createImages } from '../support/content.ts';
import { createOperatorPageEnvironment } from '../support/operator-page-environment.ts';
import { getMessageRef } from '../support/updates.ts';

const getSearchPath = (query: string) => `/page/posts?${new URLSearchParams({ query })}`;

test('recent posts are listed newest first, each with the URL of every remote post', async () => {
  const { toot, post, getJson } = await createOperatorPageEnvironment();
  await post('Older');
  const newer = await post('Newer');
  expect(await getJson('/page/posts?limit=1')).toMatchObject({
    next_cursor: expect.any(Number),
    posts: [
      {
        ref: getMessageRef(newer),
        url: 'https://t.me/news/2',
        excerpt: [{ text: 'Newer' }],
        retractable: true,
        copies: [
          { label: 'Bluesky', status: 'published' },
          { label: 'Mastodon', status: 'published', urls: [toot.getTimeline()[1]?.url] },
          { label: 'X', status: 'published' },
        ],
      },
    ],
  });
});

test('an excerpt keeps links, masks spoilers and is truncated', async () => {
  const { post, getJson } = await createOperatorPageEnvironment();
  const text = `Map: the butler. ${'More words. '.repeat(40)}`;
  const url = 'https://example.com/map';
  const entities = [
    createEntity(text, 'Map', { type: 'text_link', url }),
    createEntity(text, 'butler', { type: 'spoiler' }),
  ];
  await post({ text, entities });
  const [{ excerpt }] = (await getJson('/page/posts')).posts;
  expect(excerpt[0]).toEqual({ text: 'Map', url });
  expect(JSON.stringify(excerpt)).not.toContain('butler');
  expect(excerpt.at(-1).text).toMatch(/^.{200,240}…$/);
});

test('a thumbnail is 320 pixels wide, and a post without an image has none', async () => {
  const { post, getJson, request } = await createOperatorPageEnvironment();
  await post({ photo: await createImage({ width: 1280, height: 960 }) });
  const plain = await post('Words');
  const [textPost, photo] = (await getJson('/page/posts')).posts;
  const { bytes } = await request(photo.thumbnail);
  expect(imageSize(bytes)).toMatchObject({ type: 'jpg', width: 320 });
  expect(textPost.thumbnail).toBeNull();
  expect((await request(`/page/thumbnails/${getMessageRef(plain)}`)).status).toBe(204);
});

test('search terms, a REF and a link to any part of an album find the same post', async () => {
  const { channel, post, getJson } = await createOperatorPageEnvironment();
  channel.postAlbum((await createImages(2)).map((photo) => ({ photo, text: 'Open 24/7' })));
  await post('Something else');
  for (const query of ['open', '24/7', 'https://t.me/news/2?single', ' t.me/news/1 ', '@news/2', `${channel.id}/1`]) {
    expect((await getJson(getSearchPath(query))).posts, query).toMatchObject([{ media: ['photo', 'photo'] }]);
  }
  expect(await getJson(getSearchPath('"absent* OR ('))).toEqual({ posts: [], next_cursor: null });
});

test('a link to a post that was not mirrored returns the reason', async () => {
  const { sandbox, waitUntilIdle, getJson } = await createOperatorPageEnvironment();
  sandbox.telegram.addChannel({ username: 'unrouted' }).post('Hello');
  await waitUntilIdle();
  const [stored] = (await getJson(getSearchPath('t.me/unrouted/1'))).posts;
  expect(stored.retractable).toBe(false);
  expect(stored.copies[0]).toMatchObject({ status: 'skipped', reason: expect.stringMatching(/route/i) });
  expect(await getJson(getSearchPath('t.me/unrouted/9'))).toMatchObject({
    posts: [],
    note: expect.stringContaining('bot'),
  });
});

test('the data endpoints require authentication, and reject invalid input', async () => {
  const { daemon, request } = await createOperatorPageEnvironment();
  for (const path of ['overview', 'posts', 'activity?midnights=0', 'thumbnails/1/1']) {
    expect((await fetch(`${daemon.url}/page/${path}`)).status, path).toBe(401);
  }
  for (const path of ['posts?limit=101', 'activity', 'activity?midnights=noon', 'thumbnails/one/1']) {
    expect((await request(`/page/${path}`)).status, path).toBe(400);
  }
});

test.each(['', 'query=post&', 'account=toot&', 'chat=@news&status=published&', 'query=post&account=sky&'])(
  'the cursor visits every post once with the filter "%s"',
  async (filter) => {
    const { channel, waitUntilIdle, getJson } = await createOperatorPageEnvironment();
    const refs = Array.from({ length: 7 }, (_, index) => getMessageRef(channel.post(`Post ${index}`)));
    await waitUntilIdle();
    const visited = [];
    for (let cursor = ''; cursor !== null;) {
      const page = await getJson(`/page/posts?${filter}limit=3${cursor && `&before=${cursor}`}`);
      visited.push(...page.posts.map(({ ref }) => ref));
      cursor = page.next_cursor;
    }
    expect(visited).toEqual(refs.toReversed());
  },
);

test('the status filter applies to the selected account', async () => {
  const { post, postFailing, getJson } = await createOperatorPageEnvironment();
  const [fine, failed] = [await post('Fine post'), await postFailing('Rejected post')].map(getMessageRef);
  for (const [filter, expected] of [
    ['status=failed', [failed]],
    ['status=failed&query=post', [failed]],
    ['status=failed&account=sky', []],
    ['status=published&account=toot', [fine]],
    ['chat=-1009999999999', []],
  ]) {
    expect(
      (await getJson(`/page/posts?${filter}`)).posts.map(({ ref }) => ref),
      filter,
    ).toEqual(expected);
  }
});
