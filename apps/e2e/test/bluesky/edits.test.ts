import { DAY, HOUR, MINUTE, SECOND } from '@tgmirror/base';
import { describe, expect, test, vi } from 'vitest';
import { createEntity, createImages } from '../support/content.ts';
import { getMediaBytes, getWriteTypes } from '../support/networks.ts';
import { getMessageRef } from '../support/updates.ts';
import { expectPoll } from '../support/wait.ts';
import { RETAINED_BLOBS, startBlueskyMirror } from './fixture.ts';

const [photo, otherPhoto] = await createImages(2);
const RECREATED = ['create', 'delete', 'create'];

const STORY_URL = 'https://example.com/story';

const createLinkPost = (text: string) => ({
  text,
  entities: [createEntity(text, STORY_URL, { type: 'url' })],
  link_preview_options: { url: STORY_URL },
});

describe('a native edit', () => {
  test('changes the text and the alt text without an upload; a second edit re-creates the post', async () => {
    const { sky, post, edit, getStatuses, countUploads } = await startBlueskyMirror();
    const message = await post({ text: 'Frist', photo });
    await edit(message, 'First\nAlt: Hills');
    expect(getWriteTypes(sky)).toEqual(['create', 'edit']);
    expect(sky.getTimeline()).toMatchObject([{ text: 'First', media: [{ bytes: photo, alt: 'Hills' }] }]);

    await edit(message, 'Second');
    expect(getWriteTypes(sky)).toEqual(['create', 'edit', 'delete', 'create']);
    expect(sky.getTexts()).toEqual(['Second']);
    expect(getMediaBytes(sky)).toEqual([[photo]]);
    expect(await getStatuses(message)).toEqual({ only: 'published' });
    expect(countUploads()).toBe(1);
    expect(sky.listRecords(RETAINED_BLOBS)).toEqual([]);
  });

  test('keeps the stored link card although the page has changed', async () => {
    let title = 'Original';
    const cards = { fetch: async () => ({ url: STORY_URL, title, description: '' }) };
    const { sky, post, edit } = await startBlueskyMirror({ cards });
    const message = await post(createLinkPost(`See ${STORY_URL}`));
    title = 'Changed';
    await edit(message, createLinkPost(`Please see ${STORY_URL}`));
    expect(getWriteTypes(sky)).toEqual(['create', 'edit']);
    expect(sky.getTimeline()).toMatchObject([{ text: expect.stringMatching(/^Please/), card: { title: 'Original' } }]);
  });

  test('keeps the reply references of a thread whose root was edited', async () => {
    const { sky, post, edit } = await startBlueskyMirror();
    const createThreadText = (...words: string[]) => words.map((word) => `${word} `.repeat(55).trim()).join('\n\n');
    const message = await post(createThreadText('aaaa', 'bbbb'));
    await edit(message, createThreadText('AAAA', 'BBBB'));
    expect(getWriteTypes(sky)).toEqual(['create', 'create', 'edit', 'edit']);
    expect(sky.getTexts().join('\n\n')).toBe(createThreadText('AAAA', 'BBBB'));
  });

  test('is written once when its response is lost', async () => {
    const { sky, server, post, edit, getStatuses, advanceClock } = await startBlueskyMirror();
    const message = await post('Frist');
    server.faults.once({ operation: 'edit' }, { kind: 'lose-response' });
    await edit(message, 'First');
    await advanceClock(10 * MINUTE);
    expect(getWriteTypes(sky)).toEqual(['create', 'edit']);
    expect(sky.getTexts()).toEqual(['First']);
    expect(await getStatuses(message)).toEqual({ only: 'published' });
  });

  test('is followed by a re-creation when the AppView does not confirm it', async () => {
    const { sky, channel, clock, post, waitUntilIdle, getStatuses } = await startBlueskyMirror({
      settings: { appliesEdits: false },
    });
    const message = await post({ text: 'Frist', photo });
    channel.edit(message, 'First');
    await expectPoll(() => {
      clock.advance(SECOND);
      return sky.getTexts();
    }).toEqual(['First']);
    await waitUntilIdle();
    expect(getWriteTypes(sky)).toEqual(['create', 'edit', 'delete', 'create']);
    expect(getMediaBytes(sky)).toEqual([[photo]]);
    expect(await getStatuses(message)).toEqual({ only: 'published' });
  });
});

describe('no update that the AppView would ignore is written', () => {
  test.each([
    ['after five minutes', 5 * MINUTE, { text: 'First' }, photo],
    ['for a new hashtag', 0, { text: 'First #news' }, photo],
    ['for another photo', 0, { text: 'First', photo: otherPhoto }, otherPhoto],
  ])('%s', async (_, delayMs, change, expectedPhoto) => {
    const { sky, post, edit, advanceClock } = await startBlueskyMirror();
    const message = await post({ text: 'Frist', photo });
    await advanceClock(delayMs);
    await edit(message, change);
    expect(getWriteTypes(sky)).toEqual(RECREATED);
    expect(sky.getTexts()).toEqual([change.text]);
    expect(getMediaBytes(sky)).toEqual([[expectedPhoto]]);
  });

  test('after a day, when the post is left unchanged', async () => {
    const { sky, post, edit, getStatuses, advanceClock } = await startBlueskyMirror();
    const message = await post({ text: 'Frist', photo });
    await advanceClock(DAY + HOUR);
    await edit(message, { text: 'First', photo: otherPhoto });
    expect(getWriteTypes(sky)).toEqual(['create']);
    expect(getMediaBytes(sky)).toEqual([[photo]]);
    expect(await getStatuses(message)).toEqual({ only: 'outdated' });
  });
});

describe('a re-creation', () => {
  async function publishPhoto(settings = {}) {
    const mirror = await startBlueskyMirror({ settings });
    const message = await mirror.post({ text: 'Frist', photo });
    await mirror.advanceClock(10 * MINUTE);
    return { ...mirror, message };
  }

  test('for a caption needs no upload quota', async () => {
    const { sky, message, edit } = await publishPhoto({ dailyUploads: 1 });
    await edit(message, 'First');
    expect(getWriteTypes(sky)).toEqual(RECREATED);
    expect(sky.getTexts()).toEqual(['First']);
    expect(getMediaBytes(sky)).toEqual([[photo]]);
  });

  test('deletes nothing until its new photo is uploaded', async () => {
    const { sky, message, edit, getStatuses } = await publishPhoto({ dailyUploads: 1 });
    await edit(message, { text: 'First', photo: otherPhoto });
    expect(getWriteTypes(sky)).toEqual(['create']);
    expect(getMediaBytes(sky)).toEqual([[photo]]);
    expect(await getStatuses(message)).toEqual({ only: 'waiting' });
  });

  test('deletes nothing until the write quota covers the create', async () => {
    const { sky, message, edit, post, advanceClock } = await publishPhoto({ hourlyWritePoints: 20 });
    for (let count = 0; count < 7; count++) await post(`Post ${count}`);
    await edit(message, 'First');
    expect(getWriteTypes(sky)).not.toContain('delete');
    await advanceClock(HOUR);
    expect(sky.getTexts()[0]).toBe('First');
    expect(getMediaBytes(sky)[0]).toEqual([photo]);
    expect(sky.listRecords(RETAINED_BLOBS)).toEqual([]);
  });

  test.each([
    ['is rejected', 400],
    ['keeps failing', 500],
  ])('restores the previous record when the create %s', async (_, status) => {
    const { sky, server, message, edit, listPublications, call, advanceClock } = await publishPhoto();
    const previous = sky.listRecords();
    const rule = server.faults.add(
      { operation: 'create', when: ({ body }) => JSON.stringify(body).includes('First') },
      { kind: 'status', status },
    );
    await edit(message, { text: 'First', photo: otherPhoto });
    for (let round = 0; round < 10; round++) await advanceClock(MINUTE);
    expect(sky.listRecords()).toEqual(previous);
    expect(getMediaBytes(sky)).toEqual([[photo]]);
    expect(sky.listRecords(RETAINED_BLOBS)).toEqual([]);
    expect(await listPublications(message)).toMatchObject([{ status: 'outdated', cause: 'edit-rolled-back' }]);

    rule.remove();
    await call('publications.replace', { ref: getMessageRef(message) });
    expect(sky.getTexts()).toEqual(['First']);
    expect(getMediaBytes(sky)).toEqual([[otherPhoto]]);
  });

  test('is not rolled back if its create took effect with every response lost', async () => {
    const { sky, server, message, edit, listPublications, advanceClock } = await publishPhoto();
    const when = ({ body }) => JSON.stringify(body).includes('First');
    for (const operation of ['create', 'edit']) server.faults.add({ operation, when }, { kind: 'lose-response' });
    await edit(message, 'First');
    for (let round = 0; round < 10; round++) await advanceClock(MINUTE);
    expect(sky.getTexts()).toEqual(['First']);
    expect(sky.listRecords(RETAINED_BLOBS)).toEqual([]);
    expect(await listPublications(message)).toMatchObject([{ status: 'published' }]);
  });

  test.each([
    { problem: 'the upload limit is reached', isPageAvailable: true },
    { problem: 'the page is unavailable', isPageAvailable: false },
  ])('keeps the link card when $problem', async ({ isPageAvailable }) => {
    const card = {
      url: STORY_URL,
      title: 'Story',
      description: '',
      image: { kind: 'image', bytes: photo, mimeType: 'image/jpeg' },
    };
    const fetch = vi.fn(async () => (isPageAvailable ? card : undefined)).mockResolvedValueOnce(card);
    const { sky, post, edit, advanceClock } = await startBlueskyMirror({
      cards: { fetch },
      settings: { dailyUploads: 1 },
    });
    const message = await post(createLinkPost(`See ${STORY_URL}`));
    const { embed } = sky.listRecords()[0].value;
    expect(embed.external.thumb).toBeDefined();
    await advanceClock(10 * MINUTE);
    await edit(message, createLinkPost(`Please see ${STORY_URL}`));
    expect(getWriteTypes(sky)).toEqual(RECREATED);
    expect(sky.listRecords()).toMatchObject([{ value: { text: `Please see ${STORY_URL}`, embed } }]);
  });

  test('is completed by another process without an upload', async () => {
    const { sky, server, clock, message, edit, restart, countUploads } = await publishPhoto();
    server.faults.once({ operation: 'create' }, { kind: 'rate-limit', until: clock.now() + 2 * HOUR });
    await edit(message, { text: 'First', photo: otherPhoto });
    await restart(() => clock.advance(3 * HOUR));
    expect(sky.getTexts()).toEqual(['First']);
    expect(getMediaBytes(sky)).toEqual([[otherPhoto]]);
    expect(countUploads()).toBe(2);
  });

  test('that a retraction interrupts leaves no blob', async () => {
    const { sky, server, clock, message, edit, call, advanceClock, getStatuses } = await publishPhoto();
    server.faults.once({ operation: 'create' }, { kind: 'rate-limit', until: clock.now() + HOUR });
    await edit(message, 'First');
    expect(sky.listRecords(RETAINED_BLOBS)).toHaveLength(1);
    await call('publications.retract', { ref: getMessageRef(message) });
    await advanceClock(2 * HOUR);
    expect(getWriteTypes(sky)).toEqual(['create', 'delete']);
    expect(sky.listRecords(RETAINED_BLOBS)).toEqual([]);
    expect(await getStatuses(message)).toEqual({ only: 'retracted' });
  });
});
