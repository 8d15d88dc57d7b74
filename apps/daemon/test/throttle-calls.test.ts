import { expect, onTestFinished, test, vi } from 'vitest';
import { throttleCalls } from '../src/throttle-calls.ts';

test('the first call runs at once, and later calls of its interval run once at the end', () => {
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => void vi.useRealTimers());
  const callTimes = [];
  const request = throttleCalls(() => callTimes.push(Date.now()), 50);
  for (const requestTime of [0, 10, 20, 60, 500, 1000]) {
    vi.advanceTimersByTime(requestTime - Date.now());
    request();
  }
  vi.runAllTimers();
  expect(callTimes).toEqual([0, 50, 100, 500, 1000]);
});
