import { describe, expect, it } from 'vitest';
import {
  bluesky,
  createAlbum,
  createFile,
  createPhoto,
  getMediaKeys,
  type MessageFields,
  mastodon,
  ORIGINAL_URL,
  privateChat,
  renderMessages,
  renderTexts,
  x,
} from './fixtures.ts';

const renderAltTexts = (fields: MessageFields | MessageFields[]) =>
  renderMessages(fields, bluesky).parts[0]?.media.map((media) => media.alt);

describe('images', () => {
  const tenPhotos = createAlbum([...'abcdefghij'].map((key) => createPhoto(key)));

  it('need no caption, and use the largest size', () => {
    const rendering = renderMessages({ photo: [createFile('big'), createFile('small', { width: 90 })] }, x);
    expect(rendering).toMatchObject({
      parts: [{ text: '', media: [{ kind: 'image', file: { key: 'big' } }] }],
      omissions: [],
    });
  });

  it('may be documents', () => {
    expect(getMediaKeys(renderMessages({ document: createFile('a', { mime_type: 'image/png' }) }, x))).toEqual([['a']]);
    expect(getMediaKeys(renderMessages({ document: createFile('a', { file_name: 'SCAN.JPG' }) }, x))).toEqual([['a']]);
    expect(getMediaKeys(renderMessages({ document: createFile('a', { mime_type: 'image/svg+xml' }) }, x))).toEqual([]);
  });

  it('fill one gallery, or overflow into further parts', () => {
    expect(getMediaKeys(renderMessages(tenPhotos, bluesky))).toEqual([[...'abcdefghij']]);
    expect(getMediaKeys(renderMessages(tenPhotos, mastodon))).toEqual([[...'abcd'], [...'efgh'], [...'ij']]);
  });

  it('are omitted beyond max_parts', () => {
    const rendering = renderMessages(tenPhotos, mastodon, { max_parts: 2 });
    expect(rendering.parts.map((part) => part.text)).toEqual([`Photo on Telegram: ${ORIGINAL_URL}`, '']);
    expect(rendering.omissions).toEqual(
      ['photo 9', 'photo 10'].map((what) => ({ what, reason: 'the route allows 2 parts', chosen: true })),
    );
  });

  it('are omitted if unavailable, and a link to the original is added', () => {
    const rendering = renderMessages(
      createAlbum([createPhoto('a', { caption: 'Hi' }), createPhoto('b')]),
      mastodon,
      {},
      { unavailable: { b: 'gone' } },
    );
    expect(getMediaKeys(rendering)).toEqual([['a']]);
    expect(rendering).toMatchObject({
      parts: [{ text: `Hi\n\nPhoto on Telegram: ${ORIGINAL_URL}` }],
      omissions: [{ what: 'photo 2', reason: 'gone' }],
    });
  });

  it('are marked sensitive or omitted if they are spoilers', () => {
    const fields = createPhoto('a', { caption: 'Hi', has_media_spoiler: true });
    expect(renderMessages(fields, mastodon).parts).toMatchObject([{ sensitive: true, media: [{ kind: 'image' }] }]);
    expect(renderMessages(fields, x)).toMatchObject({
      parts: [{ text: 'Hi\n\nPhoto on Telegram', media: [] }],
      omissions: [{ reason: expect.stringMatching(/spoiler/) }],
    });
  });

  it('add no content warning to a part without text', () => {
    const captioned = tenPhotos.with(0, {
      ...tenPhotos[0],
      caption: 'Boo',
      caption_entities: [{ type: 'spoiler', offset: 0, length: 3 }],
    });
    expect(renderMessages(captioned, mastodon).parts.map((part) => part.contentWarning)).toEqual([
      'Spoiler',
      undefined,
      undefined,
    ]);
  });
});

describe('Alt: lines', () => {
  it('move from the caption to the image', () => {
    const fields = createPhoto('a', { caption: 'Dawn\r\nALT: A red boat\r\nMore' });
    expect(renderMessages(fields, x).parts).toMatchObject([{ text: 'Dawn\nMore', media: [{ alt: 'A red boat' }] }]);
    expect(renderTexts({ text: 'Alt: a key' }, x)).toEqual(['Alt: a key']);
  });

  it("are assigned to their own image, or to an album's images in order", () => {
    expect(renderAltTexts(createAlbum([createPhoto('a'), createPhoto('b', { caption: 'Alt: two' })]))).toEqual([
      undefined,
      'two',
    ]);
    expect(
      renderAltTexts(createAlbum([createPhoto('a'), createPhoto('b', { caption: 'Alt: one\nAlt: two' })])),
    ).toEqual(['one', 'two']);
    expect(renderAltTexts(createPhoto('a', { caption: 'Alt: one\nAlt: two' }))).toEqual(['one\ntwo']);
  });

  it('are truncated to the limit, with spoilers masked', () => {
    expect(renderAltTexts(createPhoto('a', { caption: `Alt: ${'🚢'.repeat(80)}` }))).toEqual([`${'🚢'.repeat(49)}…`]);
    expect(
      renderAltTexts(
        createPhoto('a', { caption: 'Alt: a cook', caption_entities: [{ type: 'spoiler', offset: 7, length: 4 }] }),
      ),
    ).toEqual(['a [spoiler]']);
  });
});

describe('video', () => {
  const qualities = [
    createFile('low', { codec: 'h264', width: 320 }),
    createFile('av1', { codec: 'av01', width: 700 }),
    createFile('mid', { codec: 'h264', width: 640 }),
  ];
  const createVideo = (fields: MessageFields = {}): MessageFields => ({
    caption: 'Hi',
    video: createFile('v', { qualities, thumbnail: createFile('t'), ...fields }),
  });
  const renderWithoutFiles = (...unavailableKeys: string[]) =>
    renderMessages(
      createVideo(),
      mastodon,
      {},
      { unavailable: Object.fromEntries(unavailableKeys.map((key) => [key, 'too big'])) },
    );

  it('is the only attachment of its part', () => {
    const gif = { document: createFile('g', { mime_type: 'image/gif' }) };
    expect(
      getMediaKeys(
        renderMessages(
          createAlbum([createPhoto('a'), createPhoto('b'), createVideo(), createPhoto('c'), gif]),
          bluesky,
        ),
      ),
    ).toEqual([['a', 'b'], ['v'], ['c'], ['g']]);
  });

  it('loops if it is a GIF', () => {
    expect(renderMessages({ animation: createFile('g'), document: createFile('g') }, x).parts[0]?.media).toMatchObject([
      { kind: 'video', loops: true },
    ]);
  });

  it('falls back to a smaller rendition, then the thumbnail, then text only', () => {
    expect(getMediaKeys(renderWithoutFiles('v'))).toEqual([['mid']]);
    expect(renderWithoutFiles('v').omissions).toEqual([]);
    expect(getMediaKeys(renderWithoutFiles('v', 'mid'))).toEqual([['low']]);
    expect(renderWithoutFiles('v', 'mid', 'low')).toMatchObject({
      parts: [{ text: `Hi\n\nVideo on Telegram: ${ORIGINAL_URL}`, media: [{ kind: 'image', file: { key: 't' } }] }],
      omissions: [{ what: 'video', reason: 'too big; its thumbnail is shown instead' }],
    });
    expect(renderWithoutFiles('v', 'mid', 'low', 't')).toMatchObject({
      parts: [{ media: [] }],
      omissions: [{ reason: 'too big' }],
    });
  });

  it("is checked against the network's limits before any download", () => {
    expect(getMediaKeys(renderMessages(createVideo({ file_size: 60_000_000 }), x))).toEqual([['mid']]);
    expect(getMediaKeys(renderMessages(createVideo({ duration: 141 }), x))).toEqual([['t']]);
  });

  it('is omitted on a route with video: false', () => {
    expect(renderMessages(createVideo(), x, { video: false })).toEqual({
      parts: [{ text: 'Hi\n\nVideo on Telegram', facets: [], media: [] }],
      omissions: [{ what: 'video', reason: 'the route has video: false', chosen: true }],
    });
  });
});

describe('unsupported content', () => {
  it('keeps its caption, with a link to the original if the chat is public', () => {
    const fields = { voice: createFile('a'), caption: 'Listen' };
    expect(renderTexts(fields, mastodon)).toEqual([`Listen\n\nAudio on Telegram: ${ORIGINAL_URL}`]);
    expect(renderTexts(fields, mastodon, { link_to_original: false })).toEqual(['Listen\n\nAudio on Telegram']);
    expect(renderTexts({ ...fields, chat: privateChat }, mastodon)).toEqual(['Listen\n\nAudio on Telegram']);
    expect(renderTexts(fields, x)).toEqual(['Listen\n\nAudio on Telegram']);
  });

  it.each([
    ['sticker', { sticker: createFile('a') }],
    ['voice note', { voice: createFile('a') }],
    ['audio file', { audio: createFile('a') }],
    ['file', { document: createFile('a', { mime_type: 'application/pdf' }) }],
    ['location', { location: { latitude: 1, longitude: 2 } }],
    ['contact', { contact: { phone_number: '1' } }],
    ['dice roll', { dice: { emoji: '🎲', value: 4 } }],
    ['story', { story: { id: 1 } }],
    ['widget', { widget: { html: '<p>Hi</p>' } }],
    ['post', { text: ' \n' }],
  ])('renders no parts for a %s without text, even with a footer', (what, fields) => {
    expect(renderMessages(fields, mastodon, { footer: '{link}' })).toEqual({
      parts: [],
      omissions: [{ what, reason: expect.any(String) }],
    });
  });
});
