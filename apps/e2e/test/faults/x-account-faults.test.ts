import { HOUR } from '@tgmirror/base';
import { expect, test } from 'vitest';
import { getUndatedTexts } from '../support/content.ts';
import { createManualEnvironment } from './fixture.ts';

test.each([403, 429])(
  'a write limit reported as %i suspends the account for hours after one request',
  async (status) => {
    const { bird, post, advanceClock, getAccount, countRequests } = await createManualEnvironment('bird');
    bird.settings.writeLimitStatus = status;
    await post('First');
    await post('Second');
    await advanceClock(5 * HOUR);

    expect(countRequests('create')).toBe(1);
    expect(await getAccount()).toMatchObject({
      state: 'rate_limited',
      reason: expect.stringContaining(status === 403 ? 'not permitted to access this feature' : 'Too Many Requests'),
      spent_today: 0,
      publications: { waiting: 2, held: 0, failed: 0 },
    });
    bird.settings.writeLimitStatus = undefined;
    await advanceClock(HOUR);
    expect(getUndatedTexts(bird)).toEqual(['First', 'Second']);
  },
);

test.each([
  ['an IP allowlist', (bird) => Object.assign(bird.settings, { allowsClientIp: false }), /allowlist.*127\.0\.0\.1/],
  [
    'a missing scope',
    (bird) => Object.assign(bird.grant, { scopes: ['tweet.read', 'users.read'] }),
    /tweet\.write.*login bird/,
  ],
])('%s pauses the account, and the post waits', async (_, breakAccount, reason) => {
  const { bird, post, getAccount } = await createManualEnvironment('bird');
  await post('First');
  breakAccount(bird);
  await post('Second');

  expect(await getAccount()).toMatchObject({
    state: 'paused',
    reason: expect.stringMatching(reason),
    publications: { waiting: 1, held: 0, failed: 0 },
  });
});
