import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ExportParser } from '../src/export/export-parser.ts';
import { readUpdates } from '../src/index.ts';

const text = fc.string({ unit: fc.constantFrom(...'{}[]",:\\\n я') });
const { value } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, text, fc.array(tie('value'), { maxLength: 2 }), fc.record({ key: tie('value') })),
}));
const documentOptions = fc.record({ indent: fc.nat(1), chunkLength: fc.integer({ min: 1, max: 400 }) });

function splitJson(document: unknown, { indent, chunkLength }): string[] {
  return JSON.stringify(document, null, indent).match(new RegExp(`.{1,${chunkLength}}`, 'gs'));
}

test('an array of updates reads as JSON.parse reads it, whatever its strings and chunks', async () => {
  const property = fc.asyncProperty(fc.array(value), documentOptions, async (values, options) => {
    const updates = values.map((body, index) => ({ update_id: index, future_kind: body }));
    const batches = await Array.fromAsync(readUpdates(splitJson(updates, options)));
    expect(batches.flat()).toEqual(updates);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test("an export's messages keep their chat and index, whatever their strings and chunks", async () => {
  const chats = fc.array(fc.record({ messages: fc.array(value), name: text }), { maxLength: 3 });
  const property = fc.asyncProperty(chats, documentOptions, async (list, options) => {
    const parser = await ExportParser.create(new Map());
    const entries = splitJson({ chats: { list } }, options).flatMap((chunk) => parser.write(chunk));
    parser.end();
    expect(entries).toEqual(
      list.flatMap(({ messages }, chatIndex) =>
        messages.map((message, index) => ({ chatPath: `chats.list.${chatIndex}`, index, message })),
      ),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test.each([
  ['{\n"update_id": "4"\n}', /^line 8: update_id: /],
  ['{\n"update_id" 4\n}', /^line 8: .*on line 9/],
  [`{"update_id":4,"x":${'['.repeat(70)}${']'.repeat(70)}}`, /^line 8: .*64 levels/],
])('the invalid item %# is reported with its line, after valid ones', async (item, error) => {
  const json = `[{\n"update_id":1},\n{\n"update_id":2\n}\n,{"update_id":3},\n\n${item}]`;
  await expect(Array.fromAsync(readUpdates([json]))).rejects.toThrow(error);
});
