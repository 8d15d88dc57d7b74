import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createImage } from '@tgmirror/sandbox';
import { expect, test } from 'vitest';
import { runJsonCommand } from '../support/command.ts';
import { getUndatedTexts } from '../support/content.ts';
import { createMirroringEnvironment } from '../support/mirroring-environment.ts';
import { getWriteTypes } from '../support/networks.ts';
import { createTestEnvironment } from '../support/test-environment.ts';
import { getMessageRef } from '../support/updates.ts';

/** The Bot API repeats the only paragraph of an expandable quote in `text`. */
const createQuote = (text: string, type = 'expandable_blockquote') => ({
  rich_message: { blocks: [{ type, text, blocks: [{ type: 'paragraph', text }] }] },
});

test('an expandable quote is published and stored once', async () => {
  const { directory, channel, accounts } = await createTestEnvironment();
  const ref = getMessageRef(channel.post(createQuote('Mind the gap')));
  await runJsonCommand(directory, 'poll');
  for (const account of accounts) expect(account.getTexts()).toEqual(['“Mind the gap”']);
  expect(await runJsonCommand(directory, 'messages', 'show', ref)).toMatchObject({ text: 'Mind the gap' });
});

test('a quote that 0.1.0 published twice is not rewritten by a reaction, only by a real edit', async () => {
  const { toot, post, edit, countRequests, listPublications, getRunningMirror } = await createMirroringEnvironment();
  // A block of an unknown type is rendered field by field, which is how 0.1.0 rendered an expandable quote.
  const message = await post(createQuote('Mind the gap', 'unknown'));
  const [rowsBefore, requestCount] = [await listPublications(message), countRequests()];
  expect(toot.getTexts()).toEqual(['Mind the gapMind the gap']);
  const { store } = getRunningMirror().runtime;
  expect(store.social.sources.get(1)?.contentHash).toBe('fItRitz1iub4Y_-qC5n2Ij');
  store.db.sqlite.exec(`UPDATE social_sources SET post = json_remove(post, '$.version')`);

  for (const _reaction of [1, 2]) await edit(message, createQuote('Mind the gap'));
  expect(countRequests()).toBe(requestCount);
  expect((await listPublications(message)).map((row) => row.revision)).toEqual(rowsBefore.map((row) => row.revision));

  await edit(message, createQuote('Mind the step'));
  expect(toot.getTexts()).toEqual(['“Mind the step”']);
  expect(getWriteTypes(toot)).toEqual(['create', 'edit']);
});

test("an export's rich message is searchable, and is backfilled with its photo", async () => {
  const { directory, channel, toot } = await createTestEnvironment();
  const photo = await createImage();
  const blocks = [
    { type: 'paragraph', text: { type: 'bold', text: { type: 'plain', text: 'Ferry times' } } },
    {
      type: 'photo',
      photo: 'pier.jpg',
      caption: { text: { type: 'plain', text: 'The pier' }, credit: { type: 'empty' } },
    },
  ];
  const messages = [{ id: 7, type: 'message', date_unixtime: '1700000000', rich_message: { blocks } }];
  writeFileSync(join(directory, 'pier.jpg'), photo);
  writeFileSync(
    join(directory, 'result.json'),
    JSON.stringify({ type: 'public_channel', id: -channel.id - 1e12, messages }),
  );

  await runJsonCommand(directory, 'import', 'result.json');
  expect(await runJsonCommand(directory, 'messages', 'search', 'ferry')).toMatchObject([{ message_id: 7 }]);
  await runJsonCommand(directory, 'backfill', '@news', '--yes');
  expect(getUndatedTexts(toot)).toEqual(['Ferry times\n\nThe pier']);
  expect(toot.getTimeline()[0]?.media[0]?.bytes).toEqual(photo);
});
