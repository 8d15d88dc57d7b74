import { mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { mastodonDefinition } from '@tgmirror/mastodon';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { open } from '../src/library.ts';
import { loadConfigWithPlugins } from '../src/plugins.ts';

const UPPER_PLUGIN = "export default async (api) => api.registerTransform('upper', () => {});";

async function loadFiles(yaml: string, pluginSource = UPPER_PLUGIN) {
  using directory = mkdtempDisposableSync(join(tmpdir(), 'tgm-'));
  writeFileSync(join(directory.path, 'tgmirror.yaml'), yaml);
  writeFileSync(join(directory.path, 'plugin.mjs'), pluginSource);
  return (await loadConfigWithPlugins({ cwd: directory.path, env: { PLUGIN: './plugin.mjs' } })).config;
}

const accountSchema = z.strictObject({ provider: z.literal('board'), url: z.string(), access_token: z.string() });
const definition = { ...mastodonDefinition, name: 'board', accountSchema };
const openWithProvider = (provider, config = {}) =>
  open({ config, stateless: true, plugins: [(api) => api.registerProvider(provider)] });

test('a plugin may be named by a variable, without a list', async () => {
  const config = await loadFiles(`plugins: \${PLUGIN}`);
  expect([...config.loadedPlugins.transforms.keys()]).toEqual(['upper']);
});

test.each([
  ['plugins: [./missing.mjs]', undefined, 'missing.mjs is not a file'],
  ['plugins: [plugin.mjs]', 'export const plugin = 1;', 'its default export must be a function'],
  [
    'plugins: [plugin.mjs]',
    "export default () => { throw new Error('no key'); };",
    'plugin.mjs cannot be loaded: no key',
  ],
  ['plugins: [plugin.mjs]', "export default (api) => api.registerTransform('upper');", 'takes a name and a function'],
  ['plugins: [plugin.mjs, ./plugin.mjs]', undefined, 'a transform named "upper" is already registered'],
  [
    'plugins: [plugin.mjs]\nroutes: [{ from: 1, to: [], transforms: uper }]',
    undefined,
    'tgmirror.yaml:2: routes[0].transforms[0]: no plugin registers a transform "uper"; did you mean upper?',
  ],
  ['accounts: { a: { provider: x, transforms: [upper] } }', undefined, '"upper"; list its module under plugins'],
])('%s is a configuration error (%#)', async (yaml, source, message) => {
  await expect(loadFiles(yaml, source)).rejects.toMatchObject({
    code: 'config',
    message: expect.stringContaining(message),
  });
});

test.each([
  [mastodonDefinition, 'a provider named "mastodon" is already registered'],
  [{ ...definition, name: 'my.board' }, 'definition.name: must be a lower-case letter'],
  [{ ...definition, name: 'other' }, "must have the key provider: z.literal('other')"],
  [{ ...definition, accountSchema: {} }, 'definition.accountSchema: must be a z.strictObject of zod 4'],
  [{ ...definition, secretKeys: ['password'] }, 'lacks the key password'],
  [{ ...definition, load: undefined }, 'definition.load: must be a function'],
])('the invalid definition %# is rejected', async (provider, message) => {
  await expect(openWithProvider(provider)).rejects.toThrow(message);
});

test("the library validates a plugin's account, and redacts its provider's reasons", async () => {
  const createProvider = ({ access_token }) =>
    Object.freeze({ getFormat: async () => ({ kind: 'operator', reason: `bad token ${access_token}` }) });
  const provider = { ...definition, load: async () => ({ createProvider }) };
  const account = { provider: 'board', url: 'http://127.0.0.1:26000' };
  await expect(openWithProvider(provider, { accounts: { account } })).rejects.toThrow('access_token: is missing');

  await using mirror = await openWithProvider(provider, {
    accounts: { a: { ...account, access_token: 'hunter2hunter2' } },
  });
  const message = { message_id: 1, date: 1, chat: { id: -1001, type: 'channel' }, text: 'Hello' };
  const [{ reason }] = await mirror.call('preview', { updates: [message] });
  expect(reason).toContain('bad token [secret]');
});
