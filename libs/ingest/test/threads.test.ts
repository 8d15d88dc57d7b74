import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { systemClock, UserError } from '@tgmirror/base';
import { expect, test } from 'vitest';
import { MAX_BATCH_LENGTH } from '../src/batch-size.ts';
import { importHistory, readUpdateBatches, readUpdatesFile } from '../src/index.ts';
import { MIN_THREAD_BYTES } from '../src/threads/thread-generator.ts';
import { createIngestFixture, type IngestFixture } from './support/fixture.ts';
import { CHAT, createChannel, createPost, DATE } from './support/updates.ts';

function writeInput({ config }: IngestFixture, content: string): string {
  const path = join(config.data_dir, 'input.json');
  writeFileSync(path, content);
  return path;
}

const toJsonLines = (values: object[]): string => values.map((value) => `${JSON.stringify(value)}\n`).join('');

async function importMessages(messages: object[], padding: string) {
  const fixture = await createIngestFixture();
  await fixture.accept(createPost(9000, { chat: { ...createChannel(), username: 'news' } }));
  const json = JSON.stringify({ name: 'News', type: 'public_channel', id: 1000000001, messages }, null, 1);
  const summary = await importHistory(fixture.store, { path: writeInput(fixture, json + padding) });
  const queries = ['tg_messages', 'tg_message_media', 'tg_search_terms'].map((table) => `SELECT * FROM ${table}`);
  return { summary, rows: queries.map(fixture.queryRows), message: fixture.store.telegram.messages.find(CHAT, 1) };
}

test('a large export, which a thread reads, is stored as a small one is', async () => {
  const messages = Array.from({ length: 2500 }, (_, index) => ({
    id: index + 1,
    date_unixtime: `${DATE + index}`,
    text: `Ёж ${index}`,
    photo: index % 100 < 2 ? 'missing.jpg' : undefined,
  }));
  const large = await importMessages(messages, ' '.repeat(MIN_THREAD_BYTES));
  expect(large).toEqual(await importMessages(messages, ''));
  expect(large.summary).toMatchObject({ stored: 2500, missingFiles: 50, inferredAlbums: 25 });
  expect(large.message.chat.username).toBe('news');
});

test('an invalid message of a large export is a user error with its line', async () => {
  const importing = importMessages([{ id: 1, date_unixtime: 'soon' }], ' '.repeat(MIN_THREAD_BYTES));
  await expect(importing).rejects.toThrow(UserError);
  await expect(importing).rejects.toThrow(/line 8: Message 1 /);
});

test('a thread yields the updates before an invalid line, and one that cannot be indexed is parked', async () => {
  const fixture = await createIngestFixture();
  const updates = [
    createPost(1, { text: 'Ёж' }),
    createPost(2, { poll: { question: { toString: 1 } } }),
    createPost(3),
  ];
  const path = writeInput(fixture, `${toJsonLines(updates)}nonsense`);
  const ingestFile = async () => {
    for await (const batch of readUpdatesFile({ path }, 2))
      await fixture.ingester.acceptEncoded(batch, { source: 'a' });
  };
  await expect(ingestFile()).rejects.toMatchObject({ code: 'invalid', details: { line: 4 } });
  expect(fixture.store.telegram.messages.list({ words: 'еж', limit: 9 })).toMatchObject([{ messageId: 1 }]);
  expect(await fixture.accept(...updates)).toMatchObject({ stored: 0, repeated: 2, parked: 1 });
});

test('a file that a thread cannot read is a user error', async () => {
  const { config } = await createIngestFixture();
  await expect(Array.fromAsync(readUpdatesFile({ path: config.data_dir }, 2))).rejects.toThrow(
    'cannot be read (EISDIR)',
  );
});

test('a batch of long updates ends at its length limit', async () => {
  const updates = [1, 2, 3, 4, 5].map((id) => createPost(id, { text: 'x'.repeat(MAX_BATCH_LENGTH / 2) }));
  const clock = { ...systemClock, sleep: () => new Promise<void>(() => undefined) };
  const batches = await Array.fromAsync(readUpdateBatches([toJsonLines(updates)], 100, clock));
  expect(batches.map((batch) => batch.length)).toEqual([2, 2, 1]);
});
