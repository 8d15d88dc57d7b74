import { PassThrough } from 'node:stream';
import { afterEach, expect, test, vi } from 'vitest';
import { requireConfirmation } from '../src/terminal/confirm.ts';

/** Replaces standard input with a stream that yields `input` and then ends, and discards standard error. */
function stubStandardStreams(input: string, isTTY: boolean): void {
  const stdin = Object.assign(new PassThrough().end(input), { isTTY });
  const stderr = Object.assign(new PassThrough().resume(), { isTTY });
  vi.spyOn(process, 'stdin', 'get').mockReturnValue(stdin as never);
  vi.spyOn(process, 'stderr', 'get').mockReturnValue(stderr as never);
}

afterEach(() => vi.restoreAllMocks());

test.each(['y\n', 'YES\n', 'maybe\ny\n'])('the input %j confirms', async (input) => {
  stubStandardStreams(input, true);
  await expect(requireConfirmation('Publish?')).resolves.toBeUndefined();
});

test.each(['n\n', '\n', 'maybe\n', ''])('the input %j declines', async (input) => {
  stubStandardStreams(input, true);
  await expect(requireConfirmation('Publish?')).rejects.toMatchObject({ code: 'refused' });
});

test('piped input never confirms, and the usage error carries the details', async () => {
  stubStandardStreams('y\n', false);
  const confirmation = requireConfirmation('Publish?', { posts: 2 });
  await expect(confirmation).rejects.toMatchObject({ code: 'invalid', details: { posts: 2 } });
});
