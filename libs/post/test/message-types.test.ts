import { expect, it } from 'vitest';
import {
  bluesky,
  createFile,
  getMediaKeys,
  listFacets,
  type MessageFields,
  mastodon,
  privateChat,
  renderMessages,
  renderTexts,
  x,
} from './fixtures.ts';

it('renders a poll as its question and options', () => {
  const poll = { question: 'Sail?', options: [{ text: 'Yes', voter_count: 3 }, { text: 'No' }] };
  expect(renderTexts({ poll }, mastodon)).toEqual(['📊 Sail?\n\n• Yes\n• No']);
});

it('renders a checklist as its title and tasks', () => {
  const checklist = { title: 'Today', tasks: [{ text: 'Fuel', completion_date: 5 }, { text: 'Ice' }] };
  expect(renderTexts({ checklist }, mastodon)).toEqual(['Today\n\n☑ Fuel\n☐ Ice']);
});

it('renders a venue as its name and address', () => {
  expect(renderMessages({ venue: { title: 'Pier 4', address: 'North quay' }, location: {} }, x)).toMatchObject({
    parts: [{ text: '📍 Pier 4\nNorth quay\n\nMap on Telegram' }],
    omissions: [{ what: 'location' }],
  });
});

it('names the source of a forward only if it is a public channel', () => {
  const createForward = (origin: MessageFields): MessageFields => ({
    text: 'Hi',
    forward_origin: { message_id: 3, ...origin },
  });
  const tides = createForward({
    type: 'channel',
    chat: { id: -1009, type: 'channel', title: 'Tides', username: 'tides' },
  });
  expect(renderTexts(tides, mastodon)).toEqual(['Forwarded from Tides (https://t.me/tides/3)\n\nHi']);
  expect(renderTexts(tides, x)).toEqual(['Forwarded from Tides\n\nHi']);
  expect(renderTexts(createForward({ type: 'channel', chat: privateChat }), mastodon)).toEqual([
    'Forwarded from another chat\n\nHi',
  ]);
  expect(
    renderTexts(createForward({ type: 'user', sender_user: { first_name: 'A', username: 'abcde' } }), mastodon),
  ).toEqual(['Forwarded from another chat\n\nHi']);
});

it('wraps each line of strikethrough text in tildes', () => {
  const entities = [{ type: 'strikethrough', offset: 6, length: 12 }];
  expect(renderTexts({ text: 'Price 100\nor more 80', entities }, x)).toEqual(['Price ~100~\n~or more~ 80']);
});

it('prefixes a reply to another chat with the quoted text', () => {
  const quote = { text: 'It rains', position: 0, entities: [{ type: 'spoiler', offset: 3, length: 5 }] };
  expect(renderTexts({ text: 'Agree!', quote, external_reply: {} }, x)).toEqual([
    'In reply to another chat\n\n“It [spoiler]”\n\nAgree!\n\nSpoiler on Telegram',
  ]);
  expect(renderTexts({ text: 'Agree!', quote }, x)).toEqual(['Agree!']);
});

it('flattens a rich message', () => {
  const createParagraph = (text: unknown): MessageFields => ({ type: 'paragraph', text });
  const link = { type: 'url', text: { type: 'bold', text: 'Chart' }, url: 'https://example.com' };
  const blocks = [
    { type: 'heading', text: 'Tides', size: 1 },
    createParagraph([
      link,
      ' ',
      { type: 'spoiler', text: 'low' },
      { type: 'custom_emoji', alternative_text: '🌊' },
      ' #sea',
    ]),
    { type: 'divider' },
    {
      type: 'list',
      items: [
        { label: '1.', blocks: [createParagraph('Ebb')] },
        { label: '2.', blocks: [createParagraph('Flow')] },
      ],
    },
    {
      type: 'table',
      cells: [
        [{ text: 'a' }, { text: 'b' }],
        [{ text: 'c' }, { text: 'd' }],
      ],
    },
    {
      type: 'collage',
      blocks: ['a', 'b'].map((key) => ({ type: 'photo', photo: [createFile(key)] })),
      caption: { text: 'Quay' },
    },
    { type: 'details', summary: 'More', blocks: [{ type: 'pullquote', text: 'Ahoy', credit: 'Crew' }] },
    { type: 'future_block', text: 'New' },
  ];
  const rendering = renderMessages({ rich_message: { blocks } }, bluesky, { link_to_original: false });
  expect(rendering.parts[0]?.text).toBe(
    'Tides\n\nChart [spoiler]🌊 #sea\n\n1. Ebb\n2. Flow\n\na | b\nc | d\n\nQuay\n\nMore\n“Ahoy”\n— Crew\n\nNew\n\nSpoiler on Telegram',
  );
  expect(listFacets(rendering.parts[0])).toEqual([
    { label: 'Chart', target: 'https://example.com' },
    { label: '#sea', target: 'sea' },
  ]);
  expect(getMediaKeys(rendering)).toEqual([['a', 'b']]);
});
