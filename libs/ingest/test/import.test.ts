import { mkdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTemporaryFiles } from '@tgmirror/base/testing';
import { getAttachment, unavailableFileGateway } from '@tgmirror/telegram';
import { expect, test } from 'vitest';
import { importHistory, StoredFiles } from '../src/index.ts';
import { createIngestFixture, type IngestFixture } from './support/fixture.ts';
import { CHAT, createPost, DATE } from './support/updates.ts';

const header = { name: 'News', type: 'public_channel', id: 1000000001 };
const createEntry = (id: number, fields: object = {}): object => ({
  id,
  type: 'message',
  date_unixtime: `${DATE}`,
  ...fields,
});

function writeExport({ config }: IngestFixture, content: object | string): string {
  const directory = join(config.data_dir, 'export');
  mkdirSync(directory, { recursive: true });
  writeFileSync(
    join(directory, 'result.json'),
    typeof content === 'string' ? content : JSON.stringify(content, null, 1),
  );
  return directory;
}

const runImport = (fixture: IngestFixture, messages: object[], timezone?: string) =>
  importHistory(fixture.store, { path: writeExport(fixture, { ...header, messages }), timezone });

test('runs of text become entities, in the new form and the old', async () => {
  const fixture = await createIngestFixture();
  const link = { type: 'text_link', text: 'here', href: 'https://example.com/' };
  const rest = [link, { type: 'link', text: 'example.org' }, { type: 'custom_emoji', text: '🔥', document_id: '' }];
  await runImport(fixture, [
    createEntry(1, { text_entities: [{ type: 'plain', text: '😀 ' }, ...rest] }),
    createEntry(2, { text: ['😀 ', ...rest] }),
  ]);
  for (const id of [1, 2]) {
    expect(fixture.store.telegram.messages.find(CHAT, id)).toMatchObject({
      text: '😀 hereexample.org🔥',
      entities: [
        { type: 'text_link', offset: 3, length: 4, url: link.href },
        { type: 'url', offset: 7, length: 11 },
      ],
    });
  }
});

test('an account export gives its chats Bot API ids, in any order of keys, and nothing else is read', async () => {
  const fixture = await createIngestFixture();
  const createExportedChat = (type: string, id: number) => ({
    id,
    messages: [createEntry(1, { from_id: 7 }), { id: 2, type: 'unsupported' }],
    name: null,
    type,
  });
  const account = {
    contacts: { list: [createExportedChat('personal_chat', 9)] },
    chats: {
      list: [
        createExportedChat('private_supergroup', 55),
        createExportedChat('private_group', 55),
        createExportedChat('personal_chat', 55),
      ],
    },
    left_chats: { list: [createExportedChat('private_channel', 56)] },
  };
  expect(await importHistory(fixture.store, { path: writeExport(fixture, account) })).toMatchObject({
    chats: 4,
    stored: 4,
    unsupported: 4,
  });
  expect(fixture.queryRows('SELECT chat_id, sender_id FROM tg_messages ORDER BY 1')).toEqual([
    [-1000000000056, -1000000000056],
    [-1000000000055, 7],
    [-55, 7],
    [55, 7],
  ]);
});

test('an import can be repeated, replaces neither live rows nor newer exports, and publishes nothing', async () => {
  const fixture = await createIngestFixture();
  await fixture.ingester.accept([createPost(1, { text: 'live' })], { source: 'file' });
  const edited = { edited_unixtime: `${DATE + 9}`, text: 'edited' };
  const old = [createEntry(1, edited), createEntry(2, edited), createEntry(3, { text: 'old' })];
  expect(await runImport(fixture, old)).toMatchObject({ stored: 2 });
  expect(await runImport(fixture, old)).toMatchObject({ stored: 0 });
  await fixture.ingester.accept([createPost(2, { text: 'live too' })], { source: 'file' });
  await runImport(fixture, [createEntry(3, edited)]);
  await runImport(fixture, old);
  expect([1, 2, 3].map(fixture.getText)).toEqual(['live', 'live too', 'edited']);
  expect(fixture.plannedRefs).toEqual([]);
});

test('an old export needs a time zone', async () => {
  const fixture = await createIngestFixture();
  const messages = [{ id: 1, type: 'message', date: '2020-07-01T12:00:00', edited: '1970-01-01T01:00:00', text: 'a' }];
  await expect(runImport(fixture, messages)).rejects.toThrow(/Message 1 .*--timezone/);
  await expect(runImport(fixture, messages, 'Mars/Base')).rejects.toThrow('not a time zone');
  await runImport(fixture, messages, 'europe/berlin');
  expect(fixture.queryRows('SELECT date, edit_date FROM tg_messages')).toEqual([
    [Date.UTC(2020, 6, 1, 10) / 1000, null],
  ]);
});

test('control characters are repaired, also across chunk boundaries', async () => {
  const fixture = await createIngestFixture();
  const json = JSON.stringify({ ...header, messages: [createEntry(1, { text: 'TEXT' })] });
  await importHistory(fixture.store, {
    path: writeExport(fixture, `\ufeff${json.replace('TEXT', '\\x07\\\\x07'.repeat(70_000))}`),
  });
  expect(fixture.getText(1) === '\x07\\x07'.repeat(70_000)).toBe(true);
});

test('files are served from the export, never from outside it, and follow it when it moves', async () => {
  const fixture = await createIngestFixture();
  const paths = ['a.jpg', '../secret', 'link.jpg', '(File not included. Change data exporting settings to download.)'];
  const directory = writeExport(fixture, {
    ...header,
    messages: paths.map((photo, index) => createEntry(index * 2 + 1, { photo })),
  });
  writeFileSync(join(directory, 'a.jpg'), 'picture');
  writeFileSync(join(directory, '../secret'), 'secret');
  symlinkSync('../secret', join(directory, 'link.jpg'));
  expect(await importHistory(fixture.store, { path: directory })).toMatchObject({ files: 1, missingFiles: 3 });
  renameSync(directory, `${directory}-moved`);
  await importHistory(fixture.store, { path: `${directory}-moved/result.json` });

  const files = new StoredFiles({ ...fixture, fallback: unavailableFileGateway });
  const attached = fixture.store.telegram.messages
    .listRange(CHAT, { limit: 9 })
    .flatMap((message) => getAttachment(message) ?? []);
  const downloads = await Promise.all(attached.map(({ file }) => files.download(file, createTemporaryFiles())));
  expect(downloads).toMatchObject([{ bytes: Buffer.from('picture') }, ...Array(3).fill({ kind: 'unavailable' })]);

  await fixture.accept(createPost(1, { text: 'live' }));
  expect(await importHistory(fixture.store, { path: `${directory}-moved` })).toMatchObject({ files: 1 });
});

test('albums are inferred from adjacent, compatible media, and marked as inferred', async () => {
  const fixture = await createIngestFixture();
  const photoFields = { photo: 'a.jpg' };
  const summary = await runImport(fixture, [
    createEntry(1, photoFields),
    createEntry(2, { file: 'a.mp4', media_type: 'video_file' }),
    createEntry(3, { file: 'a.pdf' }),
    createEntry(4, { ...photoFields, type: 'service', action: 'edit_group_photo' }),
    createEntry(5, photoFields),
    createEntry(6, { ...photoFields, date_unixtime: `${DATE + 5}` }),
    ...Array.from({ length: 11 }, (_, index) => createEntry(10 + index, photoFields)),
  ]);
  expect(summary.inferredAlbums).toBe(2);
  expect(fixture.queryRows('SELECT media_group_id, count(*) FROM tg_messages GROUP BY 1')).toEqual([
    [null, 5],
    ['inferred-1', 2],
    ['inferred-10', 10],
  ]);
});

test.each([
  ['<!DOCTYPE html>', /not one valid JSON document/],
  ['', /contains no chats/],
  [JSON.stringify({ ...header, messages: [createEntry(1)] }).slice(0, -5), /unexpected end of input/],
  [JSON.stringify(createPost(1)), /contains no chats.*tgmirror ingest/],
  [JSON.stringify({ ...header, messages: [createEntry(1, { text: 5 })] }), /Message 1 of chat -1001000000001: text: /],
  [`{"a":${'['.repeat(1000)}`, /64 levels/],
])('bad export %# is rejected with its cause', async (content, error) => {
  const fixture = await createIngestFixture();
  await expect(importHistory(fixture.store, { path: writeExport(fixture, content) })).rejects.toThrow(error);
});

test.each([
  ['video_files/sticker (2).webm', '\n'],
  ['(File not included. Change data exporting settings to download.)', '\r\n'],
  ['', '\n'],
])("Telegram Desktop 4.1's unquoted emoji id %j is read, at any chunk boundary", async (id, lineEnd) => {
  const fixture = await createIngestFixture();
  const text = [{ type: 'custom_emoji', text: '🔥', document_id: 'ID' }, '\n "document_id": quoted\n'];
  const messages = Array.from({ length: 3000 }, (_, index) => createEntry(index + 1, { text }));
  const json = JSON.stringify({ ...header, messages }, null, 1);
  const path = writeExport(fixture, json.replaceAll('"ID"', id).replaceAll('\n', lineEnd));
  expect(await importHistory(fixture.store, { path })).toMatchObject({ stored: 3000 });
  expect(fixture.queryRows('SELECT DISTINCT text FROM tg_messages')).toEqual([['🔥\n "document_id": quoted\n']]);
});

test.each([
  ['"width": "wide"', /result\.json, line 15: Message 2 of chat -1001000000001: width: /],
  ['"width": wide', /result\.json, line 15, at or after the field "width": unexpected "w"/],
  ['"text": [5]', /result\.json, line 15: Message 2 .*: text/],
])('the error for %s names the file, the line and the field', async (line, error) => {
  const fixture = await createIngestFixture();
  const messages = [createEntry(1), createEntry(2, { width: 1, height: 1 }), createEntry(3)];
  const path = writeExport(fixture, JSON.stringify({ ...header, messages }, null, 1).replace('"width": 1', line));
  await expect(importHistory(fixture.store, { path })).rejects.toThrow(error);
});

test('an error in an account export names the line in its chat', async () => {
  const fixture = await createIngestFixture();
  const list = [header, { ...header, id: 'two' }].map((chat) => ({ ...chat, messages: [createEntry(1)] }));
  const path = writeExport(fixture, { chats: { list } });
  await expect(importHistory(fixture.store, { path })).rejects.toThrow(/result\.json, line 19: chat\.id: /);
});
