import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { systemClock, withLease } from '../src/index.ts';

const TTL_MS = 1000;

const createProtocol = (overrides = {}) => ({
  clock: { ...systemClock, now: () => Date.now() },
  acquire: async () => 'grant',
  getTtlMs: () => TTL_MS,
  renew: vi.fn(async () => true),
  release: vi.fn(async () => undefined),
  ...overrides,
});

const isHeldAfter = (durationMs) => async (_grant, guard) => {
  await vi.advanceTimersByTimeAsync(durationMs);
  return guard.isHeld();
};

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test('does not run the work or release without a grant', async () => {
  const protocol = createProtocol({ acquire: async () => undefined });
  const work = vi.fn();
  expect(await withLease(protocol, work)).toBeUndefined();
  expect(work).not.toHaveBeenCalled();
  expect(protocol.release).not.toHaveBeenCalled();
});

test('renews while the work runs, then releases and stops renewing', async () => {
  const protocol = createProtocol();
  expect(await withLease(protocol, isHeldAfter(3 * TTL_MS))).toBe(true);
  expect(protocol.release).toHaveBeenCalledExactlyOnceWith('grant');
  expect(vi.getTimerCount()).toBe(0);
});

test('releases when the work throws', async () => {
  const protocol = createProtocol();
  await expect(withLease(protocol, () => Promise.reject(new Error('failed')))).rejects.toThrow('failed');
  expect(protocol.release).toHaveBeenCalledOnce();
});

const rejectRenewal = () => Promise.reject(new Error('unavailable'));

test.each([
  { renewal: 'is denied', renew: async () => false, durationMs: TTL_MS / 2, expected: false },
  { renewal: 'fails', renew: rejectRenewal, durationMs: TTL_MS / 2, expected: true },
  { renewal: 'fails', renew: rejectRenewal, durationMs: TTL_MS, expected: false },
])('isHeld is $expected after $durationMs ms if renewal $renewal', async ({ renew, durationMs, expected }) => {
  expect(await withLease(createProtocol({ renew }), isHeldAfter(durationMs))).toBe(expected);
});

test('measures the first TTL from before the acquire request', async () => {
  const acquire = () => vi.advanceTimersByTimeAsync(TTL_MS).then(() => 'grant');
  expect(await withLease(createProtocol({ acquire }), isHeldAfter(0))).toBe(false);
});
