import { operations } from '@tgmirror/operations';
import { actions, PROVIDER_NAMES } from '@tgmirror/runtime';
import { open } from 'tgmirror';
import { expect, test } from 'vitest';
import { readPage } from './code-blocks.ts';

const section = /^## What `call` accepts\n([\s\S]*?)^## /m.exec(readPage('docs/library.md'))[1];
const tableRows = section.match(/^\|.*/gm).join('\n');
const listedNames = Array.from(tableRows.matchAll(/`([^`]+)`/g), ([, name]) => name);

test('docs/library.md lists exactly the operations and actions', () => {
  const names = listedNames.flatMap((name) =>
    name.startsWith('NETWORK.') ? PROVIDER_NAMES.map((provider) => name.replace('NETWORK', provider)) : name,
  );
  expect(names.sort()).toEqual(Object.keys({ ...operations, ...actions }).sort());
});

test('`call` rejects a command that is not listed', async () => {
  await using mirror = await open({ config: {}, stateless: true });
  await expect(mirror.call('backup', {})).rejects.toMatchObject({ code: 'not_found' });
});
