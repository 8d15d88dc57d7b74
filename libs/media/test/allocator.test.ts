import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';

const IS_GLIBC = 'glibcVersionRuntime' in process.report.getReport().header;

/** Prints the MiB that stay resident after a large buffer is freed, and then a smaller one. */
const SCRIPT = `
  import { pinMmapThreshold } from '${import.meta.resolve('../src/image/allocator.ts')}';
  pinMmapThreshold();
  const rssBefore = process.memoryUsage.rss();
  for (const mib of [30, 25]) new Uint8Array(mib * 2 ** 20).fill(1).buffer.transfer(0);
  console.log((process.memoryUsage.rss() - rssBefore) / 2 ** 20);
`;

it.runIf(IS_GLIBC)('freed buffers are returned to the system, without a warning', () => {
  const { stdout, stderr } = spawnSync(process.execPath, ['--input-type=module', '-e', SCRIPT], { encoding: 'utf8' });
  expect(stderr).toBe('');
  expect(Number.parseFloat(stdout)).toBeLessThan(10);
});
