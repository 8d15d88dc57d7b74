import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Chunks, parseUpdate, readUpdates } from '../src/index.ts';
import { createChannel, createPost, DATE } from './support/updates.ts';

const updates = [createPost(1, { text: 'Привет, "мир" 😀\n{' }), createPost(2), createPost(3)];
const [one, two, three] = updates.map((update) => JSON.stringify(update));
const toPrettyJson = (value: unknown): string => JSON.stringify(value, null, 2);

async function readAll(chunks: Chunks): Promise<unknown[]> {
  const found: unknown[] = [];
  for await (const chunk of readUpdates(chunks)) found.push(...chunk);
  return found;
}

test.each([
  ['JSON Lines', `${one}\n\n  \n${two}\n${three}`],
  ['an array', JSON.stringify(updates)],
  ['a pretty array', toPrettyJson(updates)],
  ['an array with a line for each', `[\n${one},\n${two},\n${three}\n]\n`],
  ['a getUpdates response', JSON.stringify({ ok: true, result: updates })],
  ['a pretty response', toPrettyJson({ result: updates, ok: true })],
  ['consecutive pretty updates', updates.map(toPrettyJson).join('\n')],
  [
    'consecutive responses',
    `{"ok":true,"result":[]}{"ok":true,"result":[${one},${two}]}\n{"ok":true,"result":[${three}]}`,
  ],
])('%s reads the same with a BOM and CRLF, at any chunk boundary', async (_, text) => {
  expect(await readAll([text])).toEqual(updates);
  const bytes = Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`);
  const property = fc.asyncProperty(fc.nat(bytes.length), async (splitIndex) => {
    expect(await readAll([bytes.subarray(0, splitIndex), bytes.subarray(splitIndex)])).toEqual(updates);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test('an array on one line may be far longer than an update', async () => {
  const many = Array.from({ length: 1000 }, (_, index) => createPost(index, { text: 'x'.repeat(2000) }));
  expect(await readAll([JSON.stringify(many)])).toEqual(many);
});

test.each([
  [`${one}\n\nnonsense\n${two}`, /^line 3: This is not valid JSON/],
  [`${one}\n{"update_id": 2, "message": {\n${three}`, /^line 2: This is not valid JSON/],
  [`${one}\n{"update_id": 2,`, /^line 2: The input ends/],
  [`${one}\n"text"`, /^line 2: An update must be a JSON object/],
  [`${one}\n{"update_id":2,"message":{"message_id":1,"date":1,"chat":{"id":"x"}}}`, /^line 2: message\.chat\.id: /],
  [`[\n${one},\n{\n"update_id": "2"\n}]`, /^line 3: update_id: /],
  [`[\n${one},\n{\n"update_id" 2\n}]`, /^line 3: .*on line 4/],
  ['{"update_id":1,"message":"hi"}', /^line 1: message: expected an object/],
  ['{"name":"News","messages":[]}', /^line 1: .*tgmirror import/],
  ['{"ok":false,"description":"Unauthorized"}', /^line 1: .*Unauthorized/],
  [`${one}\n{"update_id":1,"x":${'['.repeat(70)}${']'.repeat(70)}}`, /^line 2: .*64 levels/],
  ['['.repeat(1e6), /^line 1: .*64 levels/],
  [`{"update_id":1,"x":"${'x'.repeat(2e6)}"}`, /^line 1: .*1 MiB/],
  [Buffer.from(`\ufeff${one}`, 'utf16le'), /not UTF-8/],
])('bad input %# is rejected with its line', async (text, error) => {
  await expect(readAll([text])).rejects.toThrow(error);
});

test('a bare message is wrapped in an update of the matching kind', () => {
  const message = { message_id: 1, chat: createChannel(), date: DATE };
  const edited = { ...message, chat: { id: 5, type: 'private' }, edit_date: DATE };
  expect([parseUpdate(message), parseUpdate(edited)]).toEqual([{ channel_post: message }, { edited_message: edited }]);
});
