import { MINUTE } from '@tgmirror/base';
import { catchUp } from '@tgmirror/operations';
import { createImage } from '@tgmirror/sandbox';
import { expect, test } from 'vitest';
import { createAlertsEnvironment } from '../support/alerts-environment.ts';

/** A photo and then a text, both ingested while getFile responds with 500. */
async function ingestWithFailingGetFile() {
  const mirror = await createAlertsEnvironment();
  const { telegram, channel, clock, runtime } = mirror;
  telegram.faults.add({ operation: 'getFile' }, { kind: 'status', status: 500 });
  const message = channel.post({ text: 'Photo', photo: await createImage() });
  channel.post('Next');
  await mirror.pollAndPublish();
  async function publishForMinutes(minutes: number) {
    for (let elapsed = 0; elapsed < minutes; elapsed += 2) {
      clock.advance(2 * MINUTE);
      await catchUp(runtime);
    }
  }
  return { ...mirror, ref: `${channel.id}/${message.message_id}`, publishForMinutes };
}

test('a getFile that keeps failing while the Bot API responds omits the file and unblocks the chat', async () => {
  const { accounts, call, ref, publishForMinutes } = await ingestWithFailingGetFile();
  await publishForMinutes(20);
  for (const account of accounts) expect(account.getTexts()).toEqual([expect.stringMatching(/^Photo/), 'Next']);
  for (const row of await call('publications.show', { ref })) {
    expect(row).toMatchObject({ status: 'published', reason: expect.stringContaining('HTTP 500') });
    expect(row.media_omissions).toHaveLength(1);
  }
});

test('an outage of the whole Bot API omits no file', async () => {
  const { telegram, accounts, publishForMinutes } = await ingestWithFailingGetFile();
  telegram.faults.add({}, { kind: 'status', status: 502 });
  await publishForMinutes(60);
  for (const account of accounts) expect(account.getTexts()).toEqual([]);
  telegram.faults.clear();
  await publishForMinutes(2);
  for (const account of accounts) expect(account.getTimeline().map(({ media }) => media.length)).toEqual([1, 0]);
});
