import { discordDefinition } from '@tgmirror/discord';
import { HttpClient } from '@tgmirror/http';
import { createMemoryLogin } from '@tgmirror/provider-sdk';
import { allowSend, createVirtualClock, expectDone } from '@tgmirror/provider-sdk/testing';
import { createImage, createVideo, startSandbox } from '@tgmirror/sandbox';
import { expect, onTestFinished, test } from 'vitest';
import { validateRequest, validateResponse } from './openapi.ts';

const FILES = [
  { kind: 'image', mimeType: 'image/jpeg', bytes: await createImage() },
  { kind: 'video', mimeType: 'video/mp4', bytes: createVideo() },
  { kind: 'document', mimeType: 'application/pdf', bytes: Buffer.from('%PDF') },
];

test.each(['a channel', 'a thread'])('every request to %s, and its response, is valid', async (destination) => {
  const clock = createVirtualClock(Date.now());
  const sandbox = await startSandbox({ clock });
  const client = new HttpClient();
  onTestFinished(() => client.close().then(() => sandbox.close()));
  const operationIds = new Set();
  async function send(request) {
    operationIds.add(validateRequest(request));
    const response = await client.send(request);
    validateResponse(request, response);
    return response;
  }
  const account = sandbox.discord.addAccount('news');
  const query = destination === 'a thread' ? `?thread_id=${account.threadId}` : '';
  const provider = (await discordDefinition.load()).createProvider(
    { provider: 'discord', webhook_url: account.config.webhook_url + query },
    { http: { send }, clock, login: createMemoryLogin(), accountName: 'news' },
  );
  const { maxLength, maxImages, maxAltLength } = await expectDone(provider.getFormat());
  const files = Array.from({ length: maxImages }, (_, index) => FILES[index % FILES.length]);
  const uploads = await Promise.all(files.map((file) => expectDone(provider.upload(file, {}, allowSend))));
  const media = files.map(({ kind }, index) => ({
    kind,
    file: { key: String(index), fileName: `${'n'.repeat(2000)}.pdf` },
    ...(index % 2 === 0 && { alt: 'a'.repeat(maxAltLength), spoiler: true }),
  }));
  const createDraft = (text: string, fileCount: number) => ({
    part: { text, facets: [], media: media.slice(0, fileCount) },
    uploads: uploads.slice(0, fileCount),
  });

  await expectDone(provider.checkAccess());
  const drafts = [createDraft('a'.repeat(maxLength), 0), createDraft('', 3), createDraft('album', maxImages)];
  for (const created of drafts) {
    let { remotePost } = await expectDone(provider.create(created, allowSend));
    for (const edited of drafts) ({ remotePost } = await expectDone(provider.edit(remotePost, edited, allowSend)));
    await expectDone(provider.locatePost(remotePost.url));
    await expectDone(provider.remove(remotePost, allowSend));
    await expectDone(provider.remove(remotePost, allowSend));
  }
  sandbox.discord.faults.once({ operation: 'create' }, { kind: 'status', status: 429 });
  expect(await provider.create(drafts[0], allowSend)).toMatchObject({ kind: 'wait' });
  expect([...operationIds].sort()).toEqual([
    'delete_webhook_message',
    'execute_webhook',
    'get_webhook_by_token',
    'get_webhook_message',
    'update_webhook_message',
  ]);
});

test.each([
  ['?wait=true', { content: 'a'.repeat(2001) }],
  ['?wait=true', { content: 'a', allowedMentions: {} }],
  ['?wait=true', { attachments: [{ id: 0 }] }],
  ['?await=true', { content: 'a' }],
])('the validator rejects an invalid request (%#)', (query, json) => {
  const url = `http://127.0.0.1/api/v10/webhooks/1/token${query}`;
  expect(() => validateRequest({ method: 'POST', url, json })).toThrow('execute_webhook');
});
