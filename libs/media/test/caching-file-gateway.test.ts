import { createTemporaryFiles } from '@tgmirror/base/testing';
import type { Download, FileRef } from '@tgmirror/telegram';
import { expect, it, vi } from 'vitest';
import { CachingFileGateway } from '../src/index.ts';

function createGateway(maxBytes?: number) {
  const download = vi.fn(async ({ key }: FileRef): Promise<Download> => ({ kind: 'file', bytes: Buffer.from(key) }));
  return { download, files: new CachingFileGateway({ download }, { maxBytes }) };
}

it('downloads once for concurrent and repeated requests', async () => {
  const { download, files } = createGateway();
  const downloads = await Promise.all([
    files.download({ key: 'a' }, createTemporaryFiles()),
    files.download({ key: 'a' }, createTemporaryFiles()),
  ]);
  expect([...downloads, await files.download({ key: 'a' }, createTemporaryFiles())]).toEqual(
    Array(3).fill({ kind: 'file', bytes: Buffer.from('a') }),
  );
  expect(download).toHaveBeenCalledTimes(1);
});

it('evicts the least recently used file at maxBytes', async () => {
  const { download, files } = createGateway(5);
  for (const key of ['aaa', 'bbb', 'bbb', 'aaa']) {
    await using temporaryFiles = createTemporaryFiles();
    await files.download({ key }, temporaryFiles);
  }
  expect(download.mock.calls.map(([file]) => file.key)).toEqual(['aaa', 'bbb', 'aaa']);
});

it('does not cache a failure', async () => {
  const { download, files } = createGateway();
  download.mockResolvedValueOnce({ kind: 'later', reason: 'busy', outage: false });
  expect((await files.download({ key: 'a' }, createTemporaryFiles())).kind).toBe('later');
  expect((await files.download({ key: 'a' }, createTemporaryFiles())).kind).toBe('file');
});
