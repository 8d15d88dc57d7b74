import { expect, test } from 'vitest';
import { createImages } from '../support/content.ts';
import { createMirroringEnvironment } from '../support/mirroring-environment.ts';
import { getMediaBytes, getWriteTypes } from '../support/networks.ts';

test('an album is one post in chat order, whichever part has the caption and however the parts are batched', async () => {
  const { sandbox, channel, accounts, waitUntilIdle } = await createMirroringEnvironment();
  const photos = await createImages(3);
  sandbox.telegram.settings.maxBatch = 2;
  channel.post('Before');
  const parts = channel.postAlbum(
    photos.map((photo, index) => ({ photo, text: index === 2 ? 'The trip' : undefined })),
  );
  sandbox.telegram.push({ channel_post: parts[0] });
  channel.post('After');
  await waitUntilIdle();
  for (const account of accounts) {
    expect(account.getTexts()).toEqual(['Before', 'The trip', 'After']);
    expect(getMediaBytes(account)[1]).toEqual(photos);
    expect(getWriteTypes(account)).toEqual(['create', 'create', 'create']);
  }
});

test('a late part is a revision, and an edit of one part keeps the others', async () => {
  const { channel, accounts, waitUntilIdle, post, edit, listPublications } = await createMirroringEnvironment();
  const photos = await createImages(3);
  const [first, second] = channel.postAlbum([{ photo: photos[0], text: 'Two' }, { photo: photos[1] }]);
  await waitUntilIdle();
  const latePart = await post({ photo: photos[2], media_group_id: second?.media_group_id });
  await edit(first ?? 0, 'Three');
  for (const account of accounts) {
    expect(account.getTexts()).toEqual(['Three']);
    expect(getMediaBytes(account)).toEqual([photos]);
  }
  expect((await listPublications(latePart)).map((row) => row.revision)).toEqual([3, 3, 3]);
});

test('ten photos fit one post on Bluesky and X, and continue in a thread on Mastodon', async () => {
  const { channel, sky, toot, bird, waitUntilIdle } = await createMirroringEnvironment();
  const photos = await createImages(10);
  const captions: Record<number, string> = { 0: 'First', 7: 'Eighth' };
  channel.postAlbum(photos.map((photo, index) => ({ photo, text: captions[index] })));
  await waitUntilIdle();
  for (const account of [sky, bird]) expect(getMediaBytes(account)).toEqual([photos]);
  const posts = toot.getTimeline();
  expect(getMediaBytes(toot)).toEqual([photos.slice(0, 4), photos.slice(4, 8), photos.slice(8)]);
  expect(posts.map((post) => post.replyTo)).toEqual([undefined, posts[0]?.id, posts[1]?.id]);
  for (const account of [sky, toot, bird]) expect(account.getTexts()[0]).toBe('First\n\nEighth');
});

test('an excluded hashtag in any part skips the whole album', async () => {
  const { channel, toot, waitUntilIdle } = await createMirroringEnvironment({
    route: { hashtags: { exclude: ['no'] } },
  });
  const [firstPhoto, secondPhoto] = await createImages(2);
  channel.postAlbum([{ photo: firstPhoto }, { photo: secondPhoto, text: '#no' }]);
  channel.post('After');
  await waitUntilIdle();
  expect(toot.getTexts()).toEqual(['After']);
});
