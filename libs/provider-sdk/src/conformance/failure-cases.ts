import assert from 'node:assert/strict';
import { MINUTE, SECOND } from '@tgmirror/base';
import { getAccountSecrets } from '@tgmirror/config';
import type { HttpResult } from '@tgmirror/http';
import type { Outcome } from '../outcome.ts';
import type { Draft, SendGuard } from '../provider.ts';
import { createResponse, type Fault, isWriteRequest, LOST_RESPONSE, replaceWriteResult } from './faulty-http.ts';
import {
  allowSend,
  createDraft,
  createMediaDraft,
  createSampleImage,
  expectDone,
  type Fixture,
  START_TIME,
  type TestCase,
} from './fixture.ts';

const UNKNOWN_RESULTS: Record<string, HttpResult> = {
  'a lost response': LOST_RESPONSE,
  'a 500': createResponse(500, '{}'),
  'an unparsable 200': createResponse(200, '<html>OK</html>'),
};

const listKinds = (outcomes: Outcome<unknown>[]): string[] => outcomes.map(({ kind }) => kind);

/** A network may rewrite a domain or an ampersand, and a read-back must match the post nevertheless. */
async function createRewritableDraft({ provider, isSupported }: Fixture): Promise<Draft> {
  const text = 'Q&A: example.com';
  if (!isSupported('images')) return createDraft(1, text);
  const upload = await expectDone(provider.upload(await createSampleImage(), { alt: 'Hills' }, allowSend));
  return createMediaDraft('image', upload, text);
}

async function assertUnknownCreate(fixture: Fixture, httpResult: HttpResult): Promise<void> {
  const { http, account, provider, isSupported } = fixture;
  await expectDone(provider.getIdentity());
  const draft = await createRewritableDraft(fixture);
  const { result, requests } = await http.record(
    () => provider.create(draft, allowSend),
    replaceWriteResult(httpResult),
  );
  assert.equal(result.kind, 'unknown');
  assert.equal(requests.filter(isWriteRequest).length, 1);
  const scan = provider.findMatches([{ draft: createDraft(2, 'never sent') }, { draft }], START_TIME - MINUTE);
  if (!isSupported('read-back')) {
    return assert.partialDeepStrictEqual(await scan, { kind: 'refused', cause: 'unverifiable' });
  }
  const matches = await expectDone(scan);
  assert.deepEqual(
    matches.map(({ matchedIndexes }) => matchedIndexes),
    [[1]],
  );
  if (!isSupported('lookup')) return;
  const [published] = await account.getTimeline();
  const { parent } = await expectDone(provider.locatePost(published?.url ?? ''));
  assert.partialDeepStrictEqual(matches[0]?.remotePost, parent);
}

/** How a provider classifies failures. The guarantee that no post is published twice depends on it. */
export const FAILURE_CASES: TestCase[] = [
  ...Object.entries(UNKNOWN_RESULTS).map(
    ([name, result]): TestCase => [
      `classifies ${name} of a create as unknown, does not retry, and reads the post back if it can`,
      (fixture) => assertUnknownCreate(fixture, result),
    ],
  ),
  [
    'classifies a failed scan as not-sent',
    async ({ http, provider }) => {
      await expectDone(provider.getIdentity());
      const scan = () => provider.findMatches([{ draft: createDraft(1, 'hi') }], START_TIME);
      assert.equal((await http.record(scan, async () => LOST_RESPONSE)).result.kind, 'not-sent');
    },
    'read-back',
  ],
  [
    'classifies a failed upload as not-sent',
    async ({ http, provider }) => {
      await expectDone(provider.getIdentity());
      const image = await createSampleImage();
      const upload = () => provider.upload(image, {}, allowSend);
      const { result, requests } = await http.record(upload, async () => LOST_RESPONSE);
      // A network may take the file with the create instead.
      assert.equal(result.kind, requests.length > 0 ? 'not-sent' : 'done');
    },
    'images',
  ],
  [
    'returns not-sent while the server is down, and does not cache that failure',
    async ({ http, provider }) => {
      const { result } = await http.record(
        async () => [
          await provider.create(createDraft(1, 'hi'), allowSend),
          await provider.getIdentity(),
          await provider.ping(),
        ],
        async () => ({ kind: 'not-sent', reason: 'the connection was refused' }),
      );
      assert.deepEqual(listKinds(result), ['not-sent', 'not-sent', 'not-sent']);
      await expectDone(provider.getIdentity());
    },
  ],
  [
    'sends no write when the send guard returns false',
    async ({ http, provider, publish, isSupported }) => {
      const remotePost = await publish(createDraft(1, 'stays'));
      const image = await createSampleImage();
      const denySend: SendGuard = () => false;
      const { result, requests } = await http.record(async () => ({
        writes: [
          await provider.create(createDraft(2, 'new'), denySend),
          await provider.edit(remotePost, createDraft(1, 'changed'), denySend),
          await provider.remove(remotePost, denySend),
        ],
        reactions: [await provider.like(remotePost, denySend), await provider.repost(remotePost, denySend)],
        upload: await provider.upload(image, {}, denySend),
      }));
      assert.deepEqual(listKinds(result.writes), ['not-sent', 'not-sent', 'not-sent']);
      assert.deepEqual(listKinds(result.reactions), Array(2).fill(isSupported('reactions') ? 'not-sent' : 'refused'));
      assert.notEqual(result.upload.kind, 'unknown');
      assert.deepEqual(requests.filter(isWriteRequest), []);
    },
  ],
  [
    'waits until the time that a 429 reports',
    async ({ server, http, provider }) => {
      const until = START_TIME + MINUTE;
      await expectDone(provider.getIdentity());
      server.limitRate?.(until);
      const respond429: Fault = async () => createResponse(429, '{}', { 'retry-after': String(MINUTE / SECOND) });
      const create = () => provider.create(createDraft(1, 'hi'), allowSend);
      const { result } = await http.record(create, server.limitRate ? undefined : respond429);
      assert.partialDeepStrictEqual(result, { kind: 'wait', until });
    },
  ],
  [
    'returns an operator failure without secrets while its credentials are revoked',
    async ({ account, accountConfig, provider }) => {
      await account.revoke();
      const outcomes = [await provider.create(createDraft(1, 'hi'), allowSend), await provider.checkAccess()];
      assert.deepEqual(listKinds(outcomes), ['operator', 'operator']);
      for (const secret of getAccountSecrets(accountConfig)) {
        assert(!JSON.stringify(outcomes).includes(secret), 'a reason contains the value of one of secretKeys');
      }
    },
  ],
  [
    'returns a rejection for a post that is too long',
    async ({ provider }) => {
      const { maxLength } = await expectDone(provider.getFormat());
      assert.equal((await provider.create(createDraft(1, 'a'.repeat(maxLength + 1)), allowSend)).kind, 'refused');
    },
  ],
];
