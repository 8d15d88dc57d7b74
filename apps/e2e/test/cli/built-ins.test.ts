import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { createTestEnvironment } from '../support/test-environment.ts';

const LIBRARY = new URL('../../../../dist/index.js', import.meta.url);

// twitter-text is loaded lazily. A bare domain loads it, since only it can determine whether X links one.
const PROGRAM = `
  const { open } = await import('${LIBRARY}');
  const mirror = await open();
  await mirror.call('x.create_post', { text: 'See example.dev' });
  await mirror.close();`;

test('counting characters for X invalidates no V8 protector for arrays or regular expressions', async () => {
  const { directory, bird } = await createTestEnvironment();
  const args = ['--trace-protector-invalidation', '--input-type=module', '--eval', PROGRAM];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: directory });
  expect(bird.history).toHaveLength(1);
  expect(stdout).not.toMatch(/ArrayIterator|RegExpSpecies/);
});
