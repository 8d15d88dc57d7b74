import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { assemblePost, getPlainText } from '@tgmirror/post';
import { expect, test } from 'vitest';
import { importHistory } from '../src/index.ts';
import { createIngestFixture } from './support/fixture.ts';
import { CHAT, DATE } from './support/updates.ts';

const EMPTY = { type: 'empty' };
const createText = (text) => ({ type: 'plain', text });
const wrapText = (type, text, fields = {}) => ({ type, text: createText(text), ...fields });
const createParagraph = (...text) => ({ type: 'paragraph', text: { type: 'concat', text } });
const createItem = (text, fields = {}) => ({ task_state: 'none', content: 'text', text: createText(text), ...fields });
const createCaption = (text) => ({ text: createText(text), credit: EMPTY });

async function createImporter() {
  const { store, config } = await createIngestFixture();
  const directory = join(config.data_dir, 'export');
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, 'pier.jpg'), 'bytes');
  return async function importBlocks(blocks?: unknown) {
    const rich_message = blocks && { rtl: false, part: false, blocks };
    const messages = [{ id: 1, type: 'message', date_unixtime: `${DATE}`, rich_message }];
    writeFileSync(join(directory, 'result.json'), JSON.stringify({ type: 'public_channel', id: 1000000001, messages }));
    const summary = await importHistory(store, { path: directory });
    return { summary, createPost: assemblePost(store.telegram.messages.listBySource(CHAT, { messageId: 1 })) };
  };
}

const importOnce = async (blocks: unknown) => (await createImporter())(blocks);

test.each([
  [wrapText('heading', 'Title', { level: 2 }), 'Title'],
  [wrapText('code', 'ls', { language: '' }), 'ls'],
  [{ type: 'math', formula: 'x^2' }, 'x^2'],
  [{ type: 'list', kind: 'bullet', items: [createItem('a'), createItem('b', { task_state: 'checked' })] }, '• a\n☑ b'],
  [{ type: 'list', kind: 'ordered', start: 3, items: [createItem('a'), createItem('b')] }, '3. a\n4. b'],
  [{ type: 'list', kind: 'ordered', reversed: true, items: [createItem('a'), createItem('b')] }, '2. a\n1. b'],
  [{ type: 'list', kind: 'ordered', items: [{ num: 'iv', blocks: [wrapText('paragraph', 'a')] }] }, 'iv. a'],
  [wrapText('quote', 'Ahoy', { caption: createText('Ann') }), 'Ahoy\n— Ann'],
  [{ type: 'quote', blocks: [wrapText('paragraph', 'Ahoy')], caption: EMPTY }, 'Ahoy'],
  [{ type: 'details', title: createText('More'), blocks: [wrapText('footer', 'Here')] }, 'More\nHere'],
  [{ type: 'table', title: createText('T'), rows: [{ cells: [createItem('a'), {}, createItem('c')] }] }, 'a |  | c\nT'],
  [{ type: 'author_date', author: createText('Ann') }, 'Ann'],
  [{ type: 'embed', url: 'https://example.com/', caption: createCaption('Clip') }, 'https://example.com/\n\nClip'],
  [{ type: 'related_articles', title: createText('See'), articles: [{ title: 'Tides' }] }, 'See\n\nTides'],
  [wrapText('a_future_type', 'Kept'), 'Kept'],
  [createParagraph({ type: 'custom_emoji', text: '🔥' }, { type: 'math', source: 'y' }, EMPTY), '🔥y'],
  [createParagraph(createText('It was '), wrapText('spoiler', 'Ann')), 'It was [spoiler]'],
  [createParagraph(wrapText('diff', 'new', { old_text: createText('old') })), 'new'],
])('keeps the text of %j', async (block, expected) => {
  const { createPost } = await importOnce([block]);
  expect([getPlainText(createPost), createPost.barred]).toEqual([expected, undefined]);
});

test('keeps links, hashtags and URL buttons', async () => {
  const space = createText(' ');
  const link = wrapText('text_link', 'here', { href: 'https://example.com/a' });
  const buttons = [
    { text: createText('Book'), action: { type: 'url', url: 'https://example.com/b' } },
    { text: createText('Vote'), action: { type: 'callback', data: '1' } },
  ];
  const { createPost } = await importOnce([
    createParagraph(
      { type: 'bold', text: link },
      space,
      wrapText('link', 'example.org'),
      space,
      wrapText('hashtag', '#Ferry'),
    ),
    { type: 'button_row', buttons },
  ]);
  expect(getPlainText(createPost)).toBe('here example.org #Ferry\n\nBook');
  expect(createPost.hashtags).toEqual(['ferry']);
  expect(createPost.body.filter((run) => 'url' in run)).toMatchObject([
    { kind: 'link', url: 'https://example.com/a' },
    { kind: 'url', text: 'example.org' },
    { kind: 'link', url: 'https://example.com/b' },
  ]);
});

test('keeps each file, including one that was not exported or is outside the export directory', async () => {
  const items = [
    { type: 'photo', photo: 'pier.jpg', spoiler: true },
    { type: 'photo', photo_skip_reason: 'file_size' },
    { type: 'video', file: '../outside.mp4', media_type: 'animation' },
  ];
  const { createPost, summary } = await importOnce([
    { type: 'cover', block: { type: 'collage', items, caption: createCaption('Pier') } },
    { type: 'audio', file_skip_reason: 'file_type', media_type: 'audio_file', title: 'Song' },
    { type: 'file', file_skip_reason: 'unavailable' },
  ]);
  expect(createPost.items.map(({ name }) => name)).toEqual(['photo', 'photo', 'GIF', 'audio file', 'file']);
  expect(createPost.items[0]).toMatchObject({ spoiler: true });
  expect(summary).toMatchObject({ files: 1, missingFiles: 4 });
});

test('importing again restores a rich message that was stored without its content, once', async () => {
  const importBlocks = await createImporter();
  await importBlocks();
  const blocks = [wrapText('paragraph', 'Restored')];
  const { createPost, summary } = await importBlocks(blocks);
  expect([getPlainText(createPost), summary.stored]).toEqual(['Restored', 1]);
  expect((await importBlocks(blocks)).summary.stored).toBe(0);
});

test('a malformed block is rejected with its path', async () => {
  await expect(importOnce([{ type: 'list', items: 3 }])).rejects.toThrow(/Message 1 .*rich_message.*items/);
});
