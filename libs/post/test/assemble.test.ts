import { describe, expect, it } from 'vitest';
import { assemblePost, computeContentHash, getPlainText, getThumbnailFile, type Post } from '../src/index.ts';
import {
  bluesky,
  createAlbum,
  createFile,
  createMessage,
  createPhoto,
  createTextWithEntities,
  getMediaKeys,
  type MessageFields,
  privateChat,
  renderMessages,
  renderTexts,
} from './fixtures.ts';

const buildPost = (fields: MessageFields | MessageFields[]): Post => assemblePost([fields].flat().map(createMessage));

describe('albums', () => {
  it('orders messages by id, and deduplicates files and captions', () => {
    const parts = createAlbum([
      createPhoto('a'),
      createPhoto('b', { caption: 'One' }),
      createPhoto('a', { caption: 'Two' }),
      createPhoto('c', { caption: 'One' }),
    ]);
    const shuffled = [...parts.toReversed(), ...parts.slice(1, 2)];
    expect(buildPost(shuffled).messageId).toBe(7);
    expect(getMediaKeys(renderMessages(shuffled, bluesky))).toEqual([['a', 'b', 'c']]);
    expect(renderTexts(shuffled, bluesky)).toEqual(['One\n\nTwo']);
  });

  it('treats a file as a spoiler if any duplicate is one', () => {
    expect(
      getMediaKeys(
        renderMessages(createAlbum([createPhoto('a'), createPhoto('a', { has_media_spoiler: true })]), bluesky),
      ),
    ).toEqual([]);
  });

  it('survives a JSON round trip', () => {
    const assembled = buildPost(
      createAlbum([createPhoto('a', { caption: '#one example.com' }), { video: createFile('v') }]),
    );
    expect(JSON.parse(JSON.stringify(assembled))).toEqual(assembled);
  });
});

describe('hashtags', () => {
  it('are lowercase and NFC, without the @chat suffix', () => {
    const fields = createTextWithEntities(
      '#Новости@harbour_news #Cafe\u0301',
      ['hashtag', '#Новости@harbour_news'],
      ['hashtag', '#Cafe\u0301'],
    );
    expect(buildPost(fields).hashtags).toEqual(['новости', 'café']);
  });

  it('are detected without entities, but not in URLs, numbers or words', () => {
    const text = '#NoMirror, (#日本語) https://example.com/#top C#sharp #42 #हिन्दी';
    expect(buildPost({ text }).hashtags).toEqual(['nomirror', '日本語', 'हिन्दी']);
  });

  it('are extracted from spoilers and alt text, but not from code', () => {
    expect(buildPost(createTextWithEntities('#a #include', ['spoiler', '#a'], ['code', '#include'])).hashtags).toEqual([
      'a',
    ]);
    expect(buildPost(createPhoto('a', { caption: 'Alt: a boat #b' })).hashtags).toEqual(['b']);
  });
});

describe('messages that are never mirrored', () => {
  it.each([
    [{ pinned_message: {} }, /service/],
    [{ new_chat_photo: [createFile('a')] }, /service/],
    [{ some_future_event: {} }, /service/],
    [{ text: 'a', is_automatic_forward: true }, /discussion/],
    [{ caption: 'a', paid_media: {} }, /paid/],
    [{ text: 'a', is_paid_post: true }, /paid/],
    [{ text: 'a', message_id: 0 }, /ephemeral/],
    [{ text: 'a', business_connection_id: 'b' }, /business/],
    [{ text: 'a', guest_query_id: 'g' }, /guest/],
  ])('bars %j', (fields, reason) => {
    expect(buildPost(fields).barred).toMatch(reason);
    expect(renderMessages(fields, bluesky)).toEqual({
      parts: [],
      omissions: [{ what: 'post', reason: expect.stringMatching(reason) }],
    });
  });

  it('flags protected content without barring it', () => {
    expect(buildPost({ text: 'a', has_protected_content: true })).toMatchObject({
      isProtected: true,
      barred: undefined,
    });
  });
});

it("records the reply target, unless it is a forum topic's first message", () => {
  const inTopic = { text: 'a', is_topic_message: true, message_thread_id: 3 };
  expect(buildPost({ ...inTopic, reply_to_message: { message_id: 3 } }).replyToMessageId).toBeUndefined();
  expect(buildPost({ ...inTopic, reply_to_message: { message_id: 5 } }).replyToMessageId).toBe(5);
  expect(buildPost({ text: 'a', message_thread_id: 3, reply_to_message: { message_id: 3 } }).replyToMessageId).toBe(3);
});

describe('computeContentHash', () => {
  const base = createPhoto('a', { caption: 'Calm sea' });
  const hashWithChange = (change: MessageFields): string => computeContentHash(buildPost({ ...base, ...change }));
  const createButton = (action: MessageFields): MessageFields => ({
    reply_markup: { inline_keyboard: [[{ text: 'Go', ...action }]] },
  });

  it.each([
    { edit_date: 1_700_000_100 },
    { chat: privateChat },
    { photo: [createFile('a', { file_id: 'other' })] },
    { caption_entities: [{ type: 'bold', offset: 0, length: 4 }] },
    createButton({ callback_data: 'like' }),
  ])('ignores %j', (change) => expect(hashWithChange(change)).toBe(hashWithChange({})));

  it.each([
    { caption: 'Rough sea' },
    { caption: 'Calm sea\nAlt: water' },
    { photo: [createFile('b')] },
    { has_media_spoiler: true },
    { caption_entities: [{ type: 'spoiler', offset: 0, length: 4 }] },
    { caption_entities: [{ type: 'text_link', offset: 0, length: 4, url: 'https://example.com' }] },
    createButton({ url: 'https://example.com' }),
  ])('changes with %j', (change) => expect(hashWithChange(change)).not.toBe(hashWithChange({})));
});

it('excludes spoilers from the plain text and the thumbnail', () => {
  expect(getPlainText(buildPost(createTextWithEntities('It was the cook', ['spoiler', 'the cook'])))).toBe(
    'It was [spoiler]',
  );
  const parts = createAlbum([
    createPhoto('a', { has_media_spoiler: true }),
    { video: createFile('v', { thumbnail: createFile('t') }) },
  ]);
  expect(getThumbnailFile(buildPost(parts))?.key).toBe('t');
});
