import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadConfigWithPlugins } from '@tgmirror/runtime';
import { expect, test } from 'vitest';
import { parse, parseDocument } from 'yaml';
import { linkPackages } from '../support/example-plugin.ts';
import { createTempDirectory } from '../support/test-environment.ts';
import { getScript, YAML_BLOCKS } from './code-blocks.ts';

/** The top-level keys that identify a file of Docker Compose or Prometheus. */
const FOREIGN_KEYS = ['services', 'scrape_configs'];

const SAMPLE_VALUES: [RegExp, string][] = [
  [/bot.?token/i, '123456:sample-bot-token'],
  [/redis.?url/i, 'redis://127.0.0.1:6379'],
  [/discord/i, 'https://discord.com/api/webhooks/123456789012345678/sample-webhook-token'],
  [/url/i, 'https://example.com'],
  [/events|\/hook/i, `whsec_${btoa('s'.repeat(32))}`],
];

const getSampleValue = (name: string): string =>
  SAMPLE_VALUES.find(([pattern]) => pattern.test(name))?.[1] ?? `sample-${name.replace(/\W/g, '-')}`;

/** Loads `example` with a value for each variable, and an account for each name that only its routes mention. */
async function loadExample(example: string) {
  const cwd = createTempDirectory();
  linkPackages(cwd);
  writeFileSync(join(cwd, 'translate.mjs'), getScript('docs/plugins.md Transforms 1'));
  const document = parseDocument(example);
  for (const name of (document.toJS().routes ?? []).flatMap(({ to }) => to)) {
    const account = { provider: 'mastodon', url: 'https://example.com', access_token: 'sample-token' };
    if (!document.hasIn(['accounts', name])) document.setIn(['accounts', name], account);
  }
  const text = String(document).replace(/(?<=\$\{file:)[^}]+/g, (path) => {
    const file = join(cwd, encodeURIComponent(path));
    writeFileSync(file, getSampleValue(path));
    return encodeURIComponent(path);
  });
  writeFileSync(join(cwd, 'tgmirror.yaml'), text);
  const env = Object.fromEntries((text.match(/(?<=\$\{)\w+/g) ?? []).map((name) => [name, getSampleValue(name)]));
  return loadConfigWithPlugins({ cwd, env });
}

// Parsing here also rejects a syntax error in another program's file.
const configurations = YAML_BLOCKS.filter(({ code }) => !FOREIGN_KEYS.some((key) => key in parse(code)));

test.each(configurations.map(({ id, code }) => [id, code]))('%s is a valid configuration', async (_, code) => {
  await expect(loadExample(code)).resolves.toHaveProperty('file');
});

test('an example with an unknown key is rejected', async () => {
  await expect(loadExample('routes: [{ from: 1, to: [sky], transform: [] }]')).rejects.toThrow('unknown key');
});
