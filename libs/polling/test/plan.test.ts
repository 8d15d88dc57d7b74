import { UPDATE_KINDS } from '@tgmirror/telegram';
import { expect, test } from 'vitest';
import { BUILT_IN_SCHEDULE, checkPlanBounds, computeAllowedUpdates } from '../src/plan.ts';

test.each([{ limit: 1 }, { limit: 100 }, { timeoutSeconds: 0 }, { timeoutSeconds: 50 }])('%j is in range', (fields) => {
  expect(() => checkPlanBounds({ ...BUILT_IN_SCHEDULE, ...fields })).not.toThrow();
});

test.each([{ limit: 0 }, { limit: 101 }, { limit: 1.5 }, { timeoutSeconds: -1 }, { timeoutSeconds: 51 }])(
  '%j is rejected',
  (fields) => {
    expect(() => checkPlanBounds({ ...BUILT_IN_SCHEDULE, ...fields })).toThrow(
      expect.objectContaining({ code: 'invalid' }),
    );
  },
);

test('every kind of update is requested if any schedule has no filter, or none is enabled', () => {
  const filtered = { ...BUILT_IN_SCHEDULE, allowedUpdates: ['channel_post'] };
  expect(computeAllowedUpdates([filtered])).toEqual(['channel_post']);
  expect(computeAllowedUpdates([filtered, BUILT_IN_SCHEDULE])).toEqual(UPDATE_KINDS);
  expect(computeAllowedUpdates([])).toEqual(UPDATE_KINDS);
});
