import { existsSync } from 'node:fs';
import type { DiskFile } from '@tgmirror/base';
import { createTemporaryFiles } from '@tgmirror/base/testing';
import { expect, it, vi } from 'vitest';
import { FileCache } from '../src/index.ts';

const createCache = () =>
  new FileCache<DiskFile>({ maxBytes: 4, getSize: ({ size }) => size, getContent: (file) => file });

it('keeps a file that is too large to cache until its last caller ends', async () => {
  const cache = createCache();
  const compute = vi.fn((scope) => scope.toDiskFile({ bytes: Buffer.from('large') }));
  const [first, second] = [createTemporaryFiles(), createTemporaryFiles()];
  const { path } = await cache.get('key', first, compute);
  await cache.get('key', second, compute);
  expect(compute).toHaveBeenCalledTimes(1);
  await first[Symbol.asyncDispose]();
  expect(existsSync(path)).toBe(true);
  await second[Symbol.asyncDispose]();
  expect(existsSync(path)).toBe(false);
});

it('cancels the work only when every caller is cancelled', async () => {
  const cache = createCache();
  const compute = vi.fn(() => new Promise<never>(() => undefined));
  const callers = [createTemporaryFiles(), createTemporaryFiles()];
  const results = Promise.allSettled(callers.map((caller) => cache.get('key', caller, compute)));
  const [[{ signal }]] = compute.mock.calls;
  await callers[0][Symbol.asyncDispose]();
  expect(signal.aborted).toBe(false);
  await callers[1][Symbol.asyncDispose]();
  expect(signal.aborted).toBe(true);
  expect(await results).toMatchObject([{ status: 'rejected' }, { status: 'rejected' }]);
});
