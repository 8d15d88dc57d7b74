import { PassThrough } from 'node:stream';
import {
  CHAT,
  createChannel,
  createIngestFixture,
  createPhoto,
  createPost,
  DATE,
  type IngestFixture,
  UNROUTED_CHAT,
} from '@tgmirror/ingest/testing';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { callOperation } from '../src/call.ts';
import type { OperationContext } from '../src/context.ts';
import { ingestStream } from '../src/projection/ingest.ts';
import { getMessageDetail } from '../src/projection/show-message.ts';

const DAY = 86_400;
const listMessageIds = (rows: { message_id: number | null }[]): unknown[] => rows.map((row) => row.message_id);

async function createPopulatedContext(...updates: object[]): Promise<IngestFixture & OperationContext> {
  const context = (await createIngestFixture()) as IngestFixture & OperationContext;
  Object.assign(context, { mirroring: { usernameResolver: { resolveOnce: async () => {} } } });
  await callOperation(context, 'ingest', { updates });
  return context;
}

test.each([
  ['ПЕЛЬМЕНИ', [1]],
  ['пельмен', [1]],
  ['я', [1]],
  ['елка', [1]],
  ['東京', [2]],
  ['猫', [2]],
  ['京東', []],
  ['タワーの猫', [2]],
  ['東京の猫', []],
  ['猫、東京', [2]],
  ['ﾀﾜｰ', [2]],
  ['서울', [3]],
  ['CAFE', [4]],
  ['résu', [4]],
  ['🔥', [4]],
  ['"not" OR (near*', [5]],
  ['e-mail', [5]],
  ['e-m', [5]],
  ["Qur'a", [6]],
  ['1405', [6]],
  ['١٤٠٥', [6]],
  ['or пельмени', []],
  ['***', []],
  ['chat', []],
])('a search for %s finds %j', async (query, expectedIds) => {
  const texts = [
    'Я ем пельмени. Ёлка!',
    '東京タワーの猫です',
    '서울에서 만나요',
    'Café résumé🔥',
    'near or not: e-mail',
    'Qurʾān ۱۴۰۵',
  ];
  const context = await createPopulatedContext(...texts.map((text, index) => createPost(index + 1, { text })));
  expect(listMessageIds(await callOperation(context, 'messages.search', { query }))).toEqual(expectedIds);
});

const search = async (context, query) =>
  listMessageIds(await callOperation(context, 'messages.search', { query, limit: 1000 }));

test.each([
  [['Москва', 'Москве', 'Москвой', 'Москву', 'Москва́']],
  [['Одеса', 'Одесі', 'Одесою', 'Одесу']],
  [['Київ', 'Києві', 'Києва']],
  [['Харків', 'Харкові', 'Харкова']],
  [['Америка', 'Америці', 'Америки']],
  [['Россия', 'России', 'Россией']],
  [['новый', 'новая', 'нового', 'новыми']],
  [["п'ятниця", 'п’ятницю', 'пʼятниці', 'п`ятниця', 'пятниця']],
  [["don't", 'don’t', 'donʼt', 'don´t']],
  [['protest', 'protests', 'protested']],
  [['city', 'cities']],
  [['مُحَمَّد', 'محمد', 'محـمد']],
  [['القاهرة', 'بالقاهرة', 'القاهره']],
  [['ایران', 'إيران']],
])('each of %j finds the others', async (forms) => {
  const texts = [...forms, 'мост одежда protein'];
  const context = await createPopulatedContext(...texts.map((text, index) => createPost(index + 1, { text })));
  for (const query of forms) expect(await search(context, query), query).toHaveLength(forms.length);
});

test('the URL behind a link or a button is searchable', async () => {
  const entities = [{ type: 'text_link', offset: 0, length: 4, url: 'https://example.org/annual-report' }];
  const reply_markup = { inline_keyboard: [[{ text: 'Buy', url: 'https://shop.example/tickets' }]] };
  const context = await createPopulatedContext(
    createPost(1, { text: 'Read', entities }),
    createPost(2, { text: 'Concert', reply_markup }),
  );
  expect(await search(context, 'example.org/annual')).toEqual([1]);
  expect(await search(context, 'https://shop.example/tickets')).toEqual([2]);
});

test.each([5, 300])('a word finds all %i words that begin with it, even if it is a word itself', async (count) => {
  const texts = ['port', ...Array.from({ length: count }, (_, index) => `port${index}`)];
  const context = await createPopulatedContext(...texts.map((text, index) => createPost(index + 1, { text })));
  expect(await search(context, 'por')).toHaveLength(count + 1);
  expect(await search(context, 'port')).toHaveLength(count + 1);
});

test('a query is never interpreted as search syntax', async () => {
  const context = await createPopulatedContext(createPost(1, { text: 'abc' }));
  const syntax = fc.string({
    unit: fc.constantFrom(...'"\'*^:(){}+-,\\\0 a', ' AND ', 'NEAR', 'facets:', '\u0301', '\ud800'),
  });
  const property = fc.asyncProperty(fc.oneof(syntax, fc.string({ unit: 'binary' })), async (query) => {
    await callOperation(context, 'messages.search', { query });
    await callOperation(context, 'messages.list', { hashtag: `#${query}` });
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  [{}, [4, 3, 2, 1]],
  [{ chat: 'https://t.me/NEWS_channel' }, [4]],
  [{ chat: CHAT }, [3, 2, 1]],
  [{ sender: '@some_user' }, [2]],
  [{ hashtag: '#НОВОСТИ' }, [3]],
  [{ media: 'any', chat: `${CHAT}` }, [1]],
  [{ media: 'Video' }, []],
  [{ since: '2023-11-15', until: '2023-11-16' }, [3, 2]],
  [{ since: '2023-11-16 23:13:20+01:00', chat: CHAT }, [3]],
  [{ until: DATE }, [1]],
])('messages by %j are %j', async (filter, expectedIds) => {
  const context = await createPopulatedContext(
    createPost(4, { date: DATE + 3 * DAY, chat: { ...createChannel(UNROUTED_CHAT), username: 'News_Channel' } }),
    createPost(1, createPhoto('a')),
    createPost(2, { date: DATE + DAY, from: { id: 5, username: 'Some_User' } }),
    createPost(3, {
      date: DATE + 2 * DAY,
      text: '#Новости@news',
      entities: [{ type: 'hashtag', offset: 0, length: 13 }],
    }),
  );
  expect(listMessageIds(await callOperation(context, 'messages.list', filter))).toEqual(expectedIds);
});

test.each([
  [{ since: '01/02/2024' }, /^since: expected 2024-05-31/],
  [{ until: '2023-02-30' }, /^until: /],
  [{ chat: '@nobody_here' }, /No chat named @nobody_here/],
])('the filter %j is rejected', async (filter, error) => {
  await expect(callOperation(await createPopulatedContext(), 'messages.list', filter)).rejects.toThrow(error);
});

test('pages cover every message once, also within one second', async () => {
  const createInBothChats = (id: number) =>
    [CHAT, UNROUTED_CHAT].map((chat) => createPost(id, { chat: createChannel(chat), text: 'same' }));
  const context = await createPopulatedContext(...[3, 1, 2, 4].flatMap(createInBothChats));
  const refs: string[] = [];
  for (let cursor: number | undefined, pages = 0; pages < 3; pages += 1) {
    const rows = await callOperation(context, 'messages.search', { query: 'same', limit: 3, cursor });
    refs.push(...rows.map(({ ref }) => ref));
    cursor = rows.at(-1)?.cursor;
  }
  expect(refs).toHaveLength(8);
  expect(new Set(refs).size).toBe(8);
  expect(await callOperation(context, 'chats.list', { cursor: 1 })).toMatchObject([
    { chat_id: CHAT, message_count: 4 },
  ]);
});

test('a message shows its versions, reactions and media', async () => {
  const reactions = [{ type: { type: 'emoji', emoji: '👍' }, total_count: 3 }];
  const context = await createPopulatedContext(
    createPost(1, { caption: 'second', edit_date: DATE + 1, ...createPhoto('a') }, 11),
    createPost(1, { caption: 'first', ...createPhoto('a') }, 10),
    { update_id: 12, message_reaction_count: { chat: createChannel(), message_id: 1, date: DATE, reactions } },
  );
  expect(getMessageDetail(context, 'https://t.me/c/1000000001/1')).toMatchObject({
    ref: `${CHAT}/1`,
    text: 'second',
    edit_date: DATE + 1,
    versions: [{ text: 'first' }, { text: 'second' }],
    reactions: [{ emoji: '👍', count: 3, actor_id: null }],
    media: [{ kind: 'photo', stored: true, local_path: expect.stringContaining(context.config.data_dir) }],
  });
  expect(() => getMessageDetail(context, `${CHAT}/2`)).toThrow(expect.objectContaining({ code: 'not_found' }));
});

test('a parked update is listed with its error, and can be retried', async () => {
  const context = await createPopulatedContext();
  await callOperation(context, 'ingest', { updates: createPost(1, { text: 'poison' }), mirror: 'true' });
  expect(await callOperation(context, 'updates.list', { parked: true })).toMatchObject([{ id: 1, error: 'poisoned' }]);
  expect(await callOperation(context, 'updates.retry', {})).toEqual([{ id: 1, status: 'parked', error: 'poisoned' }]);
  context.state.failsOnPoisonText = false;
  expect(await callOperation(context, 'updates.retry', { id: 1 })).toMatchObject([{ status: 'projected' }]);
  expect(await callOperation(context, 'updates.list', { chat: CHAT })).toMatchObject([
    { kind: 'channel_post', text: 'poison' },
  ]);
  expect(context.plannedRefs).toEqual([`${CHAT}/1`]);
});

test('ingest publishes nothing without `mirror`, and stores nothing of a list with an invalid update', async () => {
  const context = await createPopulatedContext(createPost(1));
  await expect(callOperation(context, 'ingest', { updates: [createPost(2), {}] })).rejects.toThrow(/^updates\[1\]: /);
  expect(listMessageIds(await callOperation(context, 'messages.list', {}))).toEqual([1]);
  expect(context.plannedRefs).toEqual([]);
});

test('a stream is committed incrementally, up to an invalid line', async () => {
  const context = await createPopulatedContext();
  const pipe = new PassThrough();
  const done = ingestStream(context, pipe, { mirror: true });
  pipe.write(`${JSON.stringify(createPost(1))}\n`);
  await vi.waitUntil(() => context.plannedRefs.length === 1, 10_000);
  pipe.end(`${JSON.stringify(createPost(2))}\noops\n${JSON.stringify(createPost(3))}\n`);
  await expect(done).rejects.toMatchObject({ code: 'invalid', details: { line: 3, stored: 2 } });
});
