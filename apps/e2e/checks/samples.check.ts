import { createReadStream, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { createIngestFixture, type IngestFixture } from '@tgmirror/ingest/testing';
import {
  callOperation,
  getMessageDetail,
  importExport,
  ingestStream,
  type OperationContext,
} from '@tgmirror/operations';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';

const getSamplePath = (name: string): string =>
  fileURLToPath(new URL(`../../../../shared/samples/${name}`, import.meta.url));
const lines = readFileSync(getSamplePath('updates.jsonl'), 'utf8').trim().split('\n');
const EXPORTS = ['export-group-2025.json', 'export-account-2025.json'];
const STATE_QUERIES = [
  'SELECT * FROM tg_chats ORDER BY id',
  'SELECT * FROM tg_users ORDER BY id',
  'SELECT chat_id, message_id, version, text, payload FROM tg_messages ORDER BY 1, 2',
  'SELECT chat_id, message_id, e.type, e.text FROM tg_message_entities e JOIN tg_messages ON id = message_row ORDER BY 1, 2, position',
  'SELECT chat_id, message_id, kind, file_key FROM tg_message_media JOIN tg_messages ON id = message_row ORDER BY 1, 2',
  'SELECT * FROM tg_reactions ORDER BY 1, 2, 3',
  'SELECT id, payload FROM tg_callbacks ORDER BY 1',
  'SELECT update_id, digest FROM tg_updates ORDER BY 1',
];

const createContext = async (): Promise<IngestFixture & OperationContext> =>
  (await createIngestFixture({ storage_mode: 'skip' })) as IngestFixture & OperationContext;

async function ingestAllSamples(): Promise<IngestFixture & OperationContext> {
  const context = await createContext();
  const counts = await ingestStream(context, createReadStream(getSamplePath('updates.jsonl')));
  expect(counts).toEqual({ stored: lines.length, repeated: 0, parked: 0, dropped: 0 });
  for (const name of EXPORTS) await importExport(context, { path: getSamplePath(name) });
  return context;
}

test('each sampled message is stored as its last version', async () => {
  const context = await ingestAllSamples();
  const newest = new Map<string, { text?: string; caption?: string }>();
  for (const update of lines.map((line) => JSON.parse(line))) {
    const message = update.message ?? update.edited_message ?? update.channel_post ?? update.edited_channel_post;
    if (message) newest.set(`${message.chat.id}/${message.message_id}`, message);
  }
  for (const [ref, message] of newest) expect(getMessageDetail(context, ref).message).toEqual(message);
  expect(context.queryRows("SELECT count(*) FROM tg_messages WHERE version LIKE 'live%'")).toEqual([[newest.size]]);
  expect(getMessageDetail(context, '7000000002/9').hashtags).toHaveLength(1);
  expect(getMessageDetail(context, '7000000002/8').media).toMatchObject([{ kind: 'photo', width: 1280 }]);
  expect(getMessageDetail(context, '7000000031/123456').media).toMatchObject([{ kind: 'animation' }]);
  expect(getMessageDetail(context, '7000000030/1234').text?.split('\n')).toHaveLength(8);
  expect(context.queryRows('SELECT (SELECT count(*) FROM tg_reactions), count(*) FROM tg_callbacks')).toEqual([[4, 2]]);
});

test('each exported message is stored under its Bot API chat id, and can be found', async () => {
  const context = await ingestAllSamples();
  expect(
    context.queryRows("SELECT chat_id, count(*) FROM tg_messages WHERE version LIKE 'export%' GROUP BY 1"),
  ).toEqual([
    [-1000123456789, 1],
    [-4000000099, 5],
    [-123123123, 5],
  ]);
  for (const { id, text, date_unixtime } of JSON.parse(readFileSync(getSamplePath('export-group-2025.json'), 'utf8'))
    .messages) {
    const row = { message_id: id, text: text || null, date: Number(date_unixtime), sender_id: 7000000099 };
    expect(getMessageDetail(context, `-4000000099/${id}`)).toMatchObject(row);
    const found = await callOperation(context, 'messages.search', { query: text.toUpperCase() });
    expect(found).toMatchObject(text ? [row] : []);
  }
  expect(getMessageDetail(context, '-123123123/11113')).toMatchObject({ edit_date: 1665499754, imported: true });
  expect(getMessageDetail(context, '-123123123/11115').media).toMatchObject([{ kind: 'document', stored: false }]);
});

test('an exported rich message keeps its text', async () => {
  const context = await createContext();
  await importExport(context, { path: getSamplePath('export-rich-message.json') });
  const expected = { message_id: 7, text: 'The winter timetable starts on Monday' };
  expect(getMessageDetail(context, '-1001000000777/7')).toMatchObject(expected);
  expect(await callOperation(context, 'messages.search', { query: 'monday' })).toMatchObject([expected]);
});

test('ingesting every sample twice, in any order, gives the same projection', async () => {
  const expected = STATE_QUERIES.map((await ingestAllSamples()).queryRows);
  const steps = [...lines, ...EXPORTS, ...lines, ...EXPORTS];
  const property = fc.asyncProperty(fc.shuffledSubarray(steps, { minLength: steps.length }), async (order) => {
    const context = await createContext();
    for (const step of order) {
      await (EXPORTS.includes(step)
        ? importExport(context, { path: getSamplePath(step) })
        : ingestStream(context, [step]));
    }
    expect(STATE_QUERIES.map(context.queryRows)).toEqual(expected);
  });
  await fc.assert(property, { seed: 1, numRuns: 15, endOnFailure: true });
});
