import { expect, test } from 'vitest';
import { findViolations } from '../lint/import-rules.ts';

test.for([
  { name: 'store', allowedImports: ['base'], specifier: '@tgmirror/base', expected: [] },
  { name: 'store', specifier: '@tgmirror/base', expected: ['unlisted-import'] },
  { name: 'store', specifier: '@tgmirror/queue/testing', expected: ['unlisted-import'] },
  { name: 'store', allowedImports: ['base'], specifier: 'zod', expected: ['unused-entry'] },
  { name: 'store', allowedImports: ['runtime'], specifier: '@tgmirror/runtime', expected: ['layer-order'] },
  { name: 'x', allowedImports: ['bluesky'], specifier: '@tgmirror/bluesky', expected: ['layer-order'] },
  { name: 'store', specifier: '../migrations/embedded.json', expected: [] },
  { name: 'store', specifier: '../../base/src/index.ts', expected: ['relative-import'] },
  { name: 'store', specifier: 'bullmq', expected: ['queue-package'] },
  { name: 'queue', specifier: 'bullmq', expected: [] },
  { name: 'unlisted', specifier: 'zod', expected: ['unknown-layer'] },
  { name: 'store', subdirectory: 'test', specifier: '@tgmirror/sandbox', expected: [] },
  { name: 'store', subdirectory: 'test', specifier: '../../base/src/index.ts', expected: ['relative-import'] },
])('$name importing $specifier violates $expected', ({ name, allowedImports, subdirectory, specifier, expected }) => {
  const directory = `libs/${name}`;
  const imports = [{ file: `${directory}/${subdirectory ?? 'src'}/file.ts`, specifier }];
  const violations = findViolations({ name, directory, allowedImports: allowedImports ?? [], imports });
  expect(violations.map(({ rule }) => rule)).toEqual(expected);
});

test.for([
  { edges: ['a>b', 'a>c', 'b>d', 'c>d'], expected: [] },
  { edges: ['a>b', 'b>c', 'c>d', 'd>b'], expected: ['import cycle: b.ts → c.ts → d.ts → b.ts'] },
])('the imports $edges have the cycles $expected', ({ edges, expected }) => {
  const imports = edges.map(([from, , to]) => ({ file: `libs/base/src/${from}.ts`, specifier: `./${to}.ts` }));
  const violations = findViolations({ name: 'base', directory: 'libs/base', allowedImports: [], imports });
  expect(violations.map(({ message }) => message)).toEqual(expected);
});
