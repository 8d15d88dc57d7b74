import { GCProfiler } from 'node:v8';
import { expect, onTestFinished, test, vi } from 'vitest';

// A separate instance: the unit tests share their modules, and another test's open transfer would own the timer.
const { startBufferCollection } = await import('../src/buffer-collector.ts?isolated');

test('a growth of buffer memory causes collections, until the last transfer ends', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const stop = startBufferCollection();
  const profiler = new GCProfiler();
  const buffers: Buffer[] = [];
  profiler.start();
  while (buffers.length < 40) {
    buffers.push(Buffer.alloc(2 ** 20));
    vi.advanceTimersToNextTimer();
  }
  expect(profiler.stop().statistics.length).toBeGreaterThan(5);
  stop();
  expect(vi.getTimerCount()).toBe(0);
});
