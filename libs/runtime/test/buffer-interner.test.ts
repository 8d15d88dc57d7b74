import { expect, test } from 'vitest';
import { BufferInterner } from '../src/publisher-thread/buffer-interner.ts';

const cloneBytes = (text) => structuredClone(Buffer.from(text));

test('the clones of a file share one Buffer', () => {
  const interner = new BufferInterner();
  const first = interner.intern('photo', cloneBytes('pixels'));
  expect(first).toEqual(Buffer.from('pixels'));
  expect(interner.intern('photo', cloneBytes('pixels'))).toBe(first);
});

test('a file key with other bytes gets those bytes', () => {
  const interner = new BufferInterner();
  const first = interner.intern('', cloneBytes('first'));
  expect([first, interner.intern('', cloneBytes('other'))].map(String)).toEqual(['first', 'other']);
});
