import { expect, onTestFinished, test, vi } from 'vitest';
import { getBootTime, getMonotonicTime, HOUR, systemClock } from '../src/clock.ts';

test.each([HOUR, -HOUR])('a step of %i ms moves the boot time at once, and not the monotonic time', (stepMs) => {
  const [bootTime, monotonicTime] = [getBootTime(systemClock), getMonotonicTime(systemClock)];
  const readWallClock = Date.now;
  const spy = vi.spyOn(Date, 'now').mockImplementation(() => readWallClock() + stepMs);
  onTestFinished(() => spy.mockRestore());
  expect((getBootTime(systemClock) - bootTime) / stepMs).toBeCloseTo(1);
  expect((getMonotonicTime(systemClock) - monotonicTime) / stepMs).toBeCloseTo(0);
});
