import { spawnSync } from 'node:child_process';
import { expect, test, vi } from 'vitest';
import {
  computeBackoffMs,
  computeDigest,
  DAY,
  getErrorMessage,
  lazy,
  redactSecrets,
  registerSecret,
  systemClock,
  toPrintableLine,
  UserError,
} from '../src/index.ts';

test.for([
  [`http://host/file/bot123456:${'a'.repeat(35)}/x.jpg`, 'http://host/file/bot123456:[secret]/x.jpg'],
  [`bot123456%3A${'a'.repeat(35)}`, 'bot123456%3A[secret]'],
  ['Bearer eyJhbGciOiJI.eyJzdWIiOiIx.c2lnbg', 'Bearer [secret]'],
  ['redis://:pw@host:6379', 'redis://:[secret]@host:6379'],
  ['https://host:8080/@name at 12:30', 'https://host:8080/@name at 12:30'],
])('redactSecrets turns %s into %s', ([text, expected]) => {
  expect(redactSecrets(String(text))).toBe(expected);
});

test.for([
  ['adjacent-1adjacent-1 adjacent-2', '[secret][secret] adjacent-2'],
  ['adjacent-1-longer.', '[secret].'],
  ['aadjacent-1', 'a[secret]'],
  ['парольь: пароль', '[secret]ь: [secret]'],
  [JSON.stringify('x"quoted"'), '"[secret]"'],
  ['adjac', 'adjac'],
])('registered secrets turn %s into %s', ([text, expected]) => {
  for (const secret of ['adjacent-1', 'adjacent-1-longer', 'пароль', 'x"quoted"']) registerSecret(secret);
  expect(redactSecrets(text)).toBe(expected);
});

test('a registered secret is masked in errors, unless it is shorter than 6 characters', () => {
  registerSecret('open-sesame');
  registerSecret('no');
  expect(new UserError('refused', 'not open-sesame').message).toBe('not [secret]');
  expect(getErrorMessage(new Error('open-sesame'))).toBe('[secret]');
});

test('logs are JSON lines on standard error, without secrets', () => {
  const script = `const { createLogger, registerSecret } = await import('${new URL('../src/index.ts', import.meta.url)}');
    registerSecret('open-sesame');
    createLogger('info').warn({ sent: 'open-sesame' }, 'refused');`;
  const { stdout, stderr } = spawnSync(process.execPath, ['--import=tsx', '--input-type=module', '-e', script], {
    encoding: 'utf8',
  });
  expect(stdout).toBe('');
  expect(JSON.parse(stderr)).toMatchObject({ level: 'warn', msg: 'refused', sent: '[secret]' });
});

test('getErrorMessage falls back to the error code', () => {
  expect(getErrorMessage(Object.assign(new AggregateError([]), { code: 'ECONNREFUSED' }))).toBe('ECONNREFUSED');
});

test('back-off doubles from a second to a minute, with jitter', () => {
  expect([1, 2, 3, 7, 2000].map((failureCount) => computeBackoffMs(failureCount, () => 0))).toEqual([
    1000, 2000, 4000, 60_000, 60_000,
  ]);
  expect(computeBackoffMs(1, () => 1)).toBe(1250);
});

test('the digest never changes, because stored rows contain it', () => {
  expect(computeDigest('abc')).toBe('ungWv48Bz-pBQUDeXa4iI7');
  expect(computeDigest({ a: 1 })).toBe(computeDigest('{"a":1}'));
});

test('toPrintableLine removes line breaks, control characters and bidirectional overrides', () => {
  expect(toPrintableLine('a\r\nb\u001b[2J\u202eя')).toBe('a b\ufffd[2J\ufffdя');
});

test('lazy calls its factory once, on first use', () => {
  const createValue = vi.fn();
  const getValue = lazy(createValue);
  expect(createValue).not.toHaveBeenCalled();
  getValue();
  getValue();
  expect(createValue).toHaveBeenCalledOnce();
});

test('an aborted sleep resolves', async () => {
  await expect(systemClock.sleep(DAY, AbortSignal.abort())).resolves.toBeUndefined();
});
