import { DAY, HOUR, MINUTE, SECOND } from '@tgmirror/base';
import { createVideo } from '@tgmirror/sandbox';
import { describe, expect, test } from 'vitest';
import { createImages } from '../support/content.ts';
import { getMediaBytes, getWriteTypes } from '../support/networks.ts';
import { startBlueskyMirror } from './fixture.ts';

const photos = await createImages(8);
const [photo, otherPhoto] = photos;
const DAILY_VIDEO_LIMIT = { error: 'daily_vid_limit_exceeded', message: 'User has exceeded daily upload videos limit' };

describe('the daily upload limit', () => {
  test('delays posts with media and replies to them, and no other post', async () => {
    const timing = { max_age_seconds: (2 * DAY) / SECOND };
    const mirror = await startBlueskyMirror({ settings: { dailyUploads: 1 }, config: { timing } });
    const { sky, post, listPublications, clock, restart, advanceClock, countUploads } = mirror;
    await post({ text: 'First', photo });
    // A new process does not know the quota, and gets a 429.
    await restart(() => undefined);
    const delayed = await post({ text: 'Delayed', photo: otherPhoto });
    await post({ text: 'Reply', replyTo: delayed });
    await post('Text');
    expect(sky.getTexts()).toEqual(['First', 'Text']);
    expect(await listPublications(delayed)).toMatchObject([{ status: 'waiting', cause: 'upload-limit' }]);
    expect(countUploads()).toBe(2);

    await restart(() => clock.advance(DAY + MINUTE));
    await advanceClock(MINUTE);
    // A post that is a day late is backdated, so it is not at the end of the timeline.
    const findPost = (text) => sky.getTimeline().find((post) => post.text === text);
    expect(findPost('Delayed')).toMatchObject({ media: [{ bytes: otherPhoto }] });
    expect(findPost('Reply')).toMatchObject({ replyTo: findPost('Delayed').id });
  });

  test('does not exempt a post from max_age_seconds', async () => {
    const timing = { max_age_seconds: HOUR / SECOND };
    const mirror = await startBlueskyMirror({ settings: { dailyUploads: 1 }, config: { timing } });
    const { sky, post, listPublications, call, clock, restart, waitUntilIdle } = mirror;
    await post({ text: 'First', photo });
    const message = await post({ text: 'Stale', photo: otherPhoto });
    await restart(() => clock.advance(DAY + MINUTE));
    expect(await listPublications(message)).toMatchObject([{ status: 'held', cause: 'max-age' }]);
    expect(sky.getTexts()).toEqual(['First']);

    await call('publications.release');
    await waitUntilIdle();
    expect(sky.history.map(({ text }) => text)).toEqual(['First', 'Stale']);
  });

  test('causes no request once it is known to be reached', async () => {
    const { post, getStatuses, countUploads } = await startBlueskyMirror({ settings: { dailyUploads: 1 } });
    await post({ photo });
    const message = await post({ photo: otherPhoto });
    expect(await getStatuses(message)).toEqual({ only: 'waiting' });
    expect(countUploads()).toBe(1);
  });

  test('is half reserved for live posts during a backfill', async () => {
    const mirror = await startBlueskyMirror({ settings: { dailyUploads: 6 }, route: { backfill_interval_seconds: 0 } });
    const { sky, channel, call, post, waitUntilIdle, clock, restart, countUploads } = mirror;
    const history = photos.slice(0, 5);
    for (const [index, historyPhoto] of history.entries())
      channel.post({ photo: historyPhoto, date: 1_700_000_000 + index });
    await waitUntilIdle();
    await call('backfill', { chat: '@news', yes: true });
    await waitUntilIdle();
    expect(getMediaBytes(sky).flat()).toEqual(history.slice(0, 3));
    expect(countUploads()).toBe(3);

    for (const livePhoto of photos.slice(5)) await post({ photo: livePhoto });
    expect(getMediaBytes(sky).flat().slice(3)).toEqual(photos.slice(5));
    await restart(() => clock.advance(DAY + MINUTE));
    expect(getMediaBytes(sky).flat()).toEqual(photos);
  });
});

describe('a video', () => {
  const video = createVideo();

  test('waits for the daily video quota, and delays no photo', async () => {
    const { sky, post, getStatuses, advanceClock, countUploads } = await startBlueskyMirror({
      settings: { videoDenial: DAILY_VIDEO_LIMIT },
    });
    const message = await post({ video });
    await post({ photo });
    expect(await getStatuses(message)).toEqual({ only: 'waiting' });
    expect(getMediaBytes(sky)).toEqual([[photo]]);
    expect(countUploads()).toBe(1);
    sky.settings.videoDenial = undefined;
    await advanceClock(HOUR);
    expect(getMediaBytes(sky)).toEqual([[photo], [video]]);
  });

  test('is uploaded again after pds_upload_failure', async () => {
    const { sky, post, getStatuses, advanceClock } = await startBlueskyMirror({
      settings: { processingFails: true, videoFailureCode: 'pds_upload_failure' },
    });
    const message = await post({ text: 'Clip', video });
    expect(await getStatuses(message)).toEqual({ only: 'waiting' });
    sky.settings.processingFails = false;
    await advanceClock(MINUTE);
    expect(getMediaBytes(sky)).toEqual([[video]]);
  });

  test.each([
    ['video/quicktime', Buffer.from('\0\0\0\x14ftypqt  \0\0\0\0', 'latin1')],
    ['video/webm', Buffer.from('1a45dfa38b428681014282847765626d', 'hex')],
  ])('of type %s is converted, and survives a re-creation', async (mimeType, bytes) => {
    const { sky, post, edit, advanceClock } = await startBlueskyMirror();
    const message = await post({ text: 'Clip', video: { bytes, mimeType } });
    await advanceClock(HOUR);
    await edit(message, 'A clip');
    expect(sky.getTimeline()).toMatchObject([
      { text: 'A clip', media: [{ kind: 'video', bytes, mimeType: 'video/mp4' }] },
    ]);
  });

  test.each([
    [undefined, undefined],
    [DAILY_VIDEO_LIMIT, /daily video limit/],
    [{ error: 'unconfirmed_email', message: 'Confirm your email address to upload videos' }, /Confirm your email/],
  ])('denial %j is reported by doctor', async (videoDenial, expectedDetail) => {
    const { call, countUploads } = await startBlueskyMirror({ settings: { videoDenial } });
    const findings = (await call('doctor')).checks.filter(({ check }) => check === 'uploads only');
    const expected = expectedDetail ? [{ status: 'warning', detail: expect.stringMatching(expectedDetail) }] : [];
    expect(findings).toMatchObject(expected);
    expect(countUploads()).toBe(0);
  });
});

describe('self-labels', () => {
  const createLabels = (...values: string[]) => ({
    $type: 'com.atproto.label.defs#selfLabels',
    values: values.map((val) => ({ val })),
  });

  test('are added to posts with media, and spoiler media also gets spoiler_label', async () => {
    const route = { self_labels: ['nudity'], spoiler_label: 'graphic-media' };
    const { sky, post } = await startBlueskyMirror({ route });
    await post('Text');
    await post({ photo });
    await post({ photo: otherPhoto, has_media_spoiler: true });
    expect(sky.listRecords().map(({ value }) => value.labels)).toEqual([
      undefined,
      createLabels('nudity'),
      createLabels('nudity', 'graphic-media'),
    ]);
    expect(getMediaBytes(sky)).toEqual([[], [photo], [otherPhoto]]);
  });

  test('do not publish spoiler media without spoiler_label', async () => {
    const { sky, post } = await startBlueskyMirror({ route: { self_labels: ['nudity'] } });
    await post({ text: 'Ending', photo, has_media_spoiler: true });
    expect(getMediaBytes(sky)).toEqual([[]]);
  });

  test('are removed by a re-creation, since the AppView ignores such an update', async () => {
    const { sky, post, edit } = await startBlueskyMirror({ route: { spoiler_label: 'graphic-media' } });
    const message = await post({ photo, has_media_spoiler: true });
    await edit(message, { has_media_spoiler: undefined });
    expect(getWriteTypes(sky)).toEqual(['create', 'delete', 'create']);
    expect(sky.getTimeline()[0]?.sensitive).toBe(false);
  });
});
