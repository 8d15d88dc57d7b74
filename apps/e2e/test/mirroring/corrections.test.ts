import { DAY, HOUR, SECOND } from '@tgmirror/base';
import { EDIT_DEBOUNCE_MS } from '@tgmirror/publication';
import { describe, expect, test } from 'vitest';
import { CREATE, createManualEnvironment, RECONCILE_MS } from '../faults/fixture.ts';
import { createImages, createThreadText } from '../support/content.ts';
import { getMediaBytes, getWriteTypes } from '../support/networks.ts';
import { ingestMessages } from '../support/updates.ts';

/** Publishes `input` on an X account without Premium, and advances the clock by `ageMs`. */
async function createPublishedPost(input, ageMs = 0, options = {}) {
  const environment = await createManualEnvironment('bird', options);
  environment.bird.settings.premium = false;
  const message = await environment.post(input);
  await environment.advanceClock(ageMs);
  async function editAndWait(change) {
    await environment.edit(message, change);
    await environment.advanceClock(EDIT_DEBOUNCE_MS);
  }
  return { ...environment, message, editAndWait, getRow: () => environment.getPublication(message) };
}

const toCorrection = (text) => `Correction:\n\n${text}`;

describe('a young post', () => {
  test('is replaced, and the new post exists before the old one is deleted', async () => {
    const [photo] = await createImages(1);
    const { bird, editAndWait, getRow } = await createPublishedPost({ text: '15 dead', photo });
    await editAndWait('5 dead');
    expect(bird.getTimeline()).toMatchObject([{ text: '5 dead', replyTo: undefined }]);
    expect(getMediaBytes(bird)).toEqual([[photo]]);
    expect(getWriteTypes(bird)).toEqual(['create', 'create', 'delete']);
    expect(await getRow()).toMatchObject({
      status: 'published',
      urls: [expect.stringContaining(bird.getTimeline()[0].id)],
    });
  });

  test('is replaced when the resend of a held edit is rejected', async () => {
    const { bird, network, message, editAndWait, advanceClock, call, toSelector, getRow } =
      await createPublishedPost('15 dead');
    network.faults.once({ operation: 'edit' }, { kind: 'status', status: 504 });
    await editAndWait('5 dead');
    await advanceClock(RECONCILE_MS);
    expect(await getRow()).toMatchObject({ status: 'held', cause: 'unknown' });
    await call('publications.resolve', { ...toSelector(message), resend: true });
    await advanceClock(EDIT_DEBOUNCE_MS);
    expect(bird.getTexts()).toEqual(['5 dead']);
    expect(await getRow()).toMatchObject({ status: 'published' });
  });

  test('keeps the parts of a thread before the first changed one', async () => {
    const { bird, editAndWait } = await createPublishedPost(createThreadText('aaaa', 'bbbb', 'cccc'));
    const [root] = bird.getTimeline();
    await editAndWait(createThreadText('aaaa', 'dddd', 'cccc'));
    const posts = bird.getTimeline();
    expect(bird.getTexts().join('\n\n')).toBe(createThreadText('aaaa', 'dddd', 'cccc'));
    expect(posts.map(({ replyTo }) => replyTo)).toEqual([undefined, root.id, posts[1].id]);
  });

  test('stays, and gets a correction, if a part of its replacement is rejected', async () => {
    const { bird, network, editAndWait, getRow } = await createPublishedPost(createThreadText('aaaa', 'bbbb'));
    const original = bird.getTimeline();
    network.faults.once({ ...CREATE, skip: 1 }, { kind: 'status', status: 400 });
    await editAndWait(createThreadText('cccc', 'dddd'));
    expect(bird.getTimeline().slice(0, 2)).toEqual(original);
    expect(bird.getTimeline()[2]).toMatchObject({
      text: expect.stringMatching(/^Correction:/),
      replyTo: original[1].id,
    });
    expect(bird.getTimeline().filter(({ replyTo }) => !replyTo)).toHaveLength(1);
    expect((await getRow()).status).toBe('published');
  });

  test('gets a correction if a mirrored post replies to it', async () => {
    const { bird, message, post, editAndWait } = await createPublishedPost('15 dead');
    await post({ text: 'More', replyTo: message });
    await editAndWait('5 dead');
    expect(bird.getTexts()).toEqual(['15 dead', 'More', toCorrection('5 dead')]);
  });

  test('is retracted with its replacement, whose response was lost', async () => {
    const { bird, message, edit, deferWrite, advanceClock, call, toSelector, getRow } =
      await createPublishedPost('15 dead');
    await edit(message, '5 dead');
    const applyWrite = deferWrite(CREATE);
    await advanceClock(EDIT_DEBOUNCE_MS);
    await call('publications.retract', toSelector(message));
    expect(bird.getTexts()).toEqual([]);
    await applyWrite();
    await advanceClock(RECONCILE_MS);
    expect(bird.getTexts()).toEqual([]);
    expect((await getRow()).status).toBe('retracted');
  });
});

describe.each([
  { age: 'young', ageMs: 0, expected: ['3 dead'] },
  { age: 'older', ageMs: 2 * HOUR, expected: ['15 dead', toCorrection('3 dead')] },
])('a post that is $age', ({ ageMs, expected }) => {
  test('gets one new post for a burst of edits, which delays no other post', async () => {
    const { bird, message, post, edit, advanceClock } = await createPublishedPost('15 dead', ageMs);
    for (const text of ['5 dead', '4 dead', '3 dead']) {
      await edit(message, text);
      await advanceClock(20 * SECOND);
    }
    await post('Next');
    expect(bird.getTexts()).toEqual(['15 dead', 'Next']);
    await advanceClock(EDIT_DEBOUNCE_MS);
    expect(bird.getTexts().filter((text) => text !== 'Next')).toEqual(expected);
    expect(getWriteTypes(bird).filter((type) => type === 'create')).toHaveLength(3);
  });

  test('is unchanged by an edit of its spacing or punctuation', async () => {
    const { bird, editAndWait, getRow } = await createPublishedPost('Storm , 15 dead', ageMs);
    await editAndWait('Storm: 15  dead.');
    expect(getWriteTypes(bird)).toEqual(['create']);
    expect(await getRow()).toMatchObject({ status: 'outdated', cause: 'edit-minor' });
  });

  test('is compared with the version that readers see, not with the previous edit', async () => {
    const { bird, editAndWait, getRow } = await createPublishedPost('Storm , 15 dead', ageMs);
    await editAndWait('Storm: 15 dead');
    await editAndWait('Storm: 5 dead');
    await editAndWait('Storm: 5 dead!');
    expect(await getRow()).toMatchObject({ status: 'outdated', cause: 'edit-minor' });
    await editAndWait('Storm, 15 dead');
    expect(bird.getTexts()).toEqual([expect.stringMatching(/^Storm ?, 15 dead$/)]);
  });

  test('is not published again by an edit after it was deleted on the network', async () => {
    const { bird, editAndWait, getRow } = await createPublishedPost('15 dead', ageMs);
    bird.deleteManually(bird.getTimeline()[0].id);
    await editAndWait('5 dead');
    expect(bird.getTexts()).toEqual([]);
    expect(await getRow()).toMatchObject({ status: 'failed', cause: 'deleted' });
  });
});

describe('an older post', () => {
  test.each([
    ['Storm: 15 dead.', []],
    ['Storm, 5 dead', [toCorrection('Storm, 5 dead')]],
  ])('is compared with the edit "%s" after retention has erased its source', async (text, corrections) => {
    const config = { retention: { message_days: HOUR / DAY } };
    const { bird, call, editAndWait } = await createPublishedPost('Storm, 15 dead', 2 * HOUR, { config });
    expect(await call('prune')).toMatchObject({ messages: 1 });
    await editAndWait(text);
    expect(bird.getTexts()).toEqual(['Storm, 15 dead', ...corrections]);
  });

  test('is corrected if a chat that it quotes is forgotten while the correction waits', async () => {
    const chat = { id: -1008, type: 'channel', title: 'Other', username: 'otherchat' };
    const origin = { type: 'channel', chat, message_id: 1, date: 1 };
    const quotation = { external_reply: { origin, chat, message_id: 1 }, quote: { text: 'When?', position: 0 } };
    const { bird, message, edit, call, advanceClock } = await createPublishedPost(
      { text: 'At 5', ...quotation },
      2 * HOUR,
    );
    await edit(message, 'At 6');
    await call('forget', { chat: chat.id, yes: true });
    await advanceClock(EDIT_DEBOUNCE_MS);
    expect(bird.getTexts()).toEqual([expect.stringContaining('At 5'), toCorrection('At 6')]);
  });

  test('has one correction, which is current, and none after the edit is reverted', async () => {
    const { bird, editAndWait, getRow } = await createPublishedPost('Up 1.5 points', 2 * HOUR);
    await editAndWait('Up 15 points');
    expect(bird.getTexts()).toEqual(['Up 1.5 points', toCorrection('Up 15 points')]);
    await editAndWait('Up 16 points');
    await editAndWait('Up 16 points!');
    const [original] = bird.getTimeline();
    expect(bird.getTimeline()).toMatchObject([original, { text: toCorrection('Up 16 points'), replyTo: original.id }]);
    await editAndWait('Up 1.5 points');
    expect(bird.getTimeline()).toEqual([original]);
    expect((await getRow()).status).toBe('published');
  });

  test('is retracted with its correction', async () => {
    const { bird, message, editAndWait, call, toSelector } = await createPublishedPost('15 dead', 2 * HOUR);
    await editAndWait('5 dead');
    expect(await call('publications.retract', toSelector(message))).toMatchObject([{ status: 'retracted' }]);
    expect(getWriteTypes(bird)).toEqual(['create', 'create', 'delete', 'delete']);
  });

  test("has its correction labelled in the route's language", async () => {
    const route = { labels: { correction: 'Korrektur:' } };
    const { bird, editAndWait } = await createPublishedPost('15 Tote', 2 * HOUR, { route });
    await editAndWait('5 Tote');
    expect(bird.getTexts()).toEqual(['15 Tote', 'Korrektur:\n\n5 Tote']);
  });

  test('has a changed photo in its correction', async () => {
    const [wrong, right] = await createImages(2);
    const { bird, editAndWait } = await createPublishedPost({ text: 'The mayor', photo: wrong }, 2 * HOUR);
    await editAndWait({ text: 'The mayor', photo: right });
    expect(bird.getTexts()).toEqual(['The mayor', toCorrection('The mayor')]);
    expect(getMediaBytes(bird)).toEqual([[wrong], [right]]);
  });

  test('is the parent of a later reply, instead of its correction', async () => {
    const { bird, message, post, editAndWait } = await createPublishedPost('15 dead', 2 * HOUR);
    await editAndWait('5 dead');
    await post({ text: 'More', replyTo: message });
    expect(bird.getTimeline()[2]).toMatchObject({ text: 'More', replyTo: bird.getTimeline()[0].id });
  });

  test('keeps its correction if the next one is rejected', async () => {
    const { bird, network, editAndWait, getRow } = await createPublishedPost('15 dead', 2 * HOUR);
    await editAndWait('5 dead');
    network.faults.once(CREATE, { kind: 'status', status: 400 });
    await editAndWait('4 dead');
    expect(bird.getTexts()).toEqual(['15 dead', toCorrection('5 dead')]);
    expect(await getRow()).toMatchObject({ status: 'outdated', cause: 'edit-rejected' });
  });

  test('gets no correction after a day', async () => {
    const { bird, editAndWait, getRow } = await createPublishedPost('15 dead', DAY);
    await editAndWait('5 dead');
    expect(bird.getTexts()).toEqual(['15 dead']);
    expect((await getRow()).status).toBe('outdated');
  });
});

test('a correction and a retraction do not wait behind posts that wait for the budget', async () => {
  const environment = await createManualEnvironment('bird');
  const { bird, channel, clock, config, toSelector } = environment;
  bird.settings.premium = false;
  config.accounts.bird = { ...config.accounts.bird, daily_budget: 0.03 };
  // The budget is for a UTC day, so the test starts at the beginning of one.
  clock.advance(DAY - (clock.now() % DAY) + HOUR);
  const mirror = await environment.openProcess();
  const messages = ['15 dead', 'False', 'Waiting'].map((text) => channel.post(text));
  await ingestMessages(mirror, ...messages);
  await mirror.publishDue();
  expect(bird.getTexts()).toEqual(['15 dead', 'False']);

  await ingestMessages(mirror, channel.edit(messages[0], '5 dead'));
  await mirror.publishDue();
  clock.advance(EDIT_DEBOUNCE_MS);
  await mirror.publishDue();
  await mirror.call('publications.retract', toSelector(messages[1]));
  expect(bird.getTexts()).toEqual(['5 dead']);

  // The overdraft is charged to the next day, which then covers one post instead of two.
  await ingestMessages(mirror, channel.post('Later'));
  clock.advance(DAY - HOUR);
  await mirror.publishDue();
  expect(bird.getTexts()).toEqual(['5 dead', expect.stringContaining('Waiting')]);
});
