// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the configuration's own syntax for variables

import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { createConfigJsonSchema, mergeStyles, parseChatSelector, parseConfig } from '../src/index.ts';
import { providers } from './providers.ts';

const sky = { provider: 'alpha', identifier: '@a.example', password: 'open-sesame' };

test.for([
  [-1001234567890, -1001234567890],
  [' -1001234567890 ', -1001234567890],
  ['@My_Channel', 'my_channel'],
  ['my_channel', 'my_channel'],
  ['HTTPS://T.ME/My_Channel/42?single', 'my_channel'],
  ['t.me/s/my_channel', 'my_channel'],
  ['https://t.me/c/1234567890/42', -1001234567890],
  ['https://t.me/+AbCd', undefined],
  ['t.me/joinchat/AbCd', undefined],
  ['t.me/c/', undefined],
  ['My Channel', undefined],
  ['99999999999999999999', undefined],
  ['', undefined],
] as const)('the chat %j is %j', ([input, chat]) => {
  expect(parseChatSelector(input)).toBe(chat);
});

test("a parsed account refers to its provider's definition", () => {
  const input = { accounts: { sky }, routes: [{ from: '@news', to: ['sky', 'sky'] }] };
  const config = parseConfig(input, { baseDir: '/srv', providers });
  expect(config.accounts.sky.definition).toBe(providers.get('alpha'));
  expect(config.routes).toMatchObject([{ from: 'news', to: ['sky'] }]);
});

test('mentions accept the registered provider names only', () => {
  const parseMentions = (handles) =>
    parseConfig({ accounts: { sky: { ...sky, mentions: { ann: handles } } } }, { baseDir: '/', providers });
  expect(parseMentions({ bravo: 'ann' }).accounts.sky.mentions).toEqual({ ann: { bravo: 'ann' } });
  expect(() => parseMentions({ brovo: 'ann' })).toThrow('mentions.ann.brovo: unknown key; did you mean bravo?');
});

test('the JSON Schema names the providers that support a provider-specific option', () => {
  expect(JSON.stringify(createConfigJsonSchema(providers))).toContain('BRAVO only: who can see');
});

test('an error in a configuration object names its key', () => {
  expect(() => parseConfig({ timing: { lease_seconds: 0 } }, { baseDir: '/' })).toThrow(
    'configuration: timing.lease_seconds: must be at least 0.5',
  );
});

test("a route's style overrides its account's", () => {
  const style = mergeStyles({ footer: 'account', video: false }, { footer: '', video: undefined });
  expect(style).toMatchObject({ footer: '', video: false, edits: 'auto' });
});

test('the JSON Schema accepts the coerced forms, and rejects an unknown key', () => {
  const validate = new Ajv({ strict: false, validateFormats: false }).compile(createConfigJsonSchema(providers));
  expect(
    validate({ http: { port: '${PORT}' }, media: null, accounts: { sky }, routes: [{ from: -1, to: 'sky' }] }),
  ).toBe(true);
  expect(validate({ accounts: { sky: { ...sky, pasword: 'x' } } })).toBe(false);
});
