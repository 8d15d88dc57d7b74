import { expect, vi } from 'vitest';

/** Polls `predicate`, and resolves with its first truthy result. For a change on a fake server, use its `waitFor`. */
export const waitUntil = <T>(predicate: () => T | Promise<T>) =>
  vi.waitUntil(predicate, { timeout: 100_000, interval: 5 });

/** `expect.poll` with a timeout that suits a loaded machine, and that expires before the default test timeout. */
export const expectPoll = <T>(read: () => T) => expect.poll(read, { timeout: 50_000, interval: 20 });
