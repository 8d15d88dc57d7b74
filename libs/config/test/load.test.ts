// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the configuration's own syntax for variables

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { getErrorMessage, redactSecrets } from '@tgmirror/base';
import { beforeEach, describe, expect, test } from 'vitest';
import { type Config, loadConfig } from '../src/index.ts';
import { providers } from './providers.ts';

const ACCOUNTS = 'accounts:\n  sky: { provider: alpha, identifier: a.example, password: open-sesame }\n';
const ROUTE = `${ACCOUNTS}routes:\n  - from: news\n    to: sky\n`;

let cwd: string;
beforeEach(() => {
  cwd = mkdtempSync(join(tmpdir(), 'tgmirror-'));
  return () => rmSync(cwd, { recursive: true });
});

function loadYaml(yaml: string | Buffer, env: Record<string, string> = {}): Config {
  writeFileSync(join(cwd, 'tgmirror.yaml'), yaml);
  return loadConfig({ cwd, env, providers }).config;
}

/** A quoted secret would be visible here, since the values of an invalid file are never registered for redaction. */
function getLoadErrorMessage(yaml: string | Buffer): string {
  try {
    return `accepted: ${JSON.stringify(loadYaml(yaml))}`;
  } catch (error) {
    expect(error).toMatchObject({ code: 'config' });
    return getErrorMessage(error).replaceAll(join(cwd, 'tgmirror.yaml'), 'FILE');
  }
}

test('a missing file yields the defaults, unless its path was given', () => {
  const { config, file } = loadConfig({ cwd, env: {}, providers });
  expect(file).toBe(undefined);
  expect(config.data_dir).toBe(join(cwd, 'data'));
  expect(config.http.port).toBe(8787);
  expect(loadYaml('# nothing yet\n')).toMatchObject(config);
  expect(loadYaml('routes:\naccounts:\nhttp:\ntelegram:\n  token:\n')).toMatchObject(config);
  expect(() => loadConfig({ file: 'other.yaml', cwd, env: {} })).toThrow('other.yaml: there is no such file');
});

test("relative paths are resolved against the file's directory", () => {
  const file = join(cwd, 'named.yaml');
  writeFileSync(file, 'data_dir: state\nhooks: ./hook.js\ntelegram: { local_files_root: files }');
  expect(loadConfig({ file, cwd: '/', env: {} })).toMatchObject({
    file,
    config: { data_dir: `${cwd}/state`, hooks: [`${cwd}/hook.js`], telegram: { local_files_root: `${cwd}/files` } },
  });
});

test('coerces letter case, booleans, links and single items', () => {
  const yaml = `\ufeffaccounts:
  toot: { provider: Bravo, url: "https://m.example/", access_token: 0123, visibility: Unlisted }
routes:
  from: https://t.me/My_Channel
  to: toot
  video: No
  language: PT_br
  hashtags: { include: 2027, exclude: ["#NoMirror"] } #private
#todo
`;
  expect(loadYaml(yaml.replaceAll('\n', '\r\n'))).toMatchObject({
    accounts: {
      toot: { provider: 'bravo', url: 'https://m.example', access_token: '0123', visibility: 'unlisted' },
    },
    routes: [
      {
        from: 'my_channel',
        to: ['toot'],
        video: false,
        language: 'pt-BR',
        hashtags: { include: ['2027'], exclude: ['nomirror'] },
      },
    ],
  });
});

test('anchors share settings', () => {
  const yaml = `${ACCOUNTS}routes:\n  - &first { from: one, to: sky, max_parts: "\${PARTS}" }\n  - { <<: *first, from: two }`;
  expect(loadYaml(yaml, { PARTS: '3' }).routes[1]).toMatchObject({ from: 'two', to: ['sky'], max_parts: 3 });
});

describe('variables', () => {
  test('come from the environment, then .env, then their fallback', () => {
    writeFileSync(join(cwd, '.env'), '\ufeffPORT=1\r\nexport HOST="::1"\r\n');
    const yaml = 'http:\n  port: ${PORT}\n  host: ${HOST}\nlog_level: ${LEVEL:-warn}\nredis_url: ${REDIS:-}';
    const { http, log_level, redis_url } = loadYaml(yaml, { PORT: '2' });
    expect(http).toEqual({ port: 2, host: '::1' });
    expect(log_level).toBe('warn');
    expect(redis_url).toBe(undefined);
  });

  test('can contain any password, which is then redacted', () => {
    const password = `a"b': #c, {d} $& \${E}`;
    const config = loadYaml(ACCOUNTS.replace('open-sesame', '"${PASSWORD}"'), { PASSWORD: password });
    expect(config.accounts.sky).toMatchObject({ password });
    expect(redactSecrets(`sent ${password}`)).toBe('sent [secret]');
  });

  test('are not truncated at a # in .env', () => {
    writeFileSync(join(cwd, '.env'), 'OTHER=a#b\nTOKEN=hunter#two\n');
    expect(getLoadErrorMessage('http:\n  token: ${TOKEN}')).toBe(
      `${cwd}/.env:2: TOKEN: the value contains a #; put it in single quotes`,
    );
  });

  test('can be escaped', () => {
    expect(loadYaml(`${ROUTE}    footer: costs $\${link}`).routes[0]?.footer).toBe('costs ${link}');
  });

  test('named TGMIRROR_* override the file', () => {
    const env = { TGMIRROR_DATA_DIR: '/data', TGMIRROR_REDIS_URL: 'redis://redis', TGMIRROR_HTTP_HOST: '::' };
    expect(loadYaml('data_dir: here\nhttp: { port: 1 }', env)).toMatchObject({
      data_dir: '/data',
      redis_url: 'redis://redis',
      http: { host: '::', port: 1 },
    });
  });
});

test('reports every issue at once, with its line, key and fix', () => {
  const yaml = `redis_url: localhost:6379
telegram:
  token: \${BOT_TOKEN}
  intake: webhook
media: { storage_mode: fiel }
accounts:
  sky:
    provider: alpha
    identifier: a.example
    pasword: hunter-two
  my toot: { provider: brova }
routes:
  - from: https://t.me/+AbCdEf
    to: [skye]
    language: english
    footer: "{url}"
    delay_seconds: 5m
    hashtags: { exclude: "one two" }
`;
  expect(getLoadErrorMessage(yaml)).toMatchInlineSnapshot(`
    "FILE:1: redis_url: use a URL such as redis://127.0.0.1:6379 (rediss:// for TLS); percent-encode any / ? or # in its password
    FILE:2: telegram.webhook_secret: is required with intake: webhook; generate one with \`openssl rand -hex 32\`
    FILE:3: telegram.token: BOT_TOKEN is not set; set it in the environment, or in .env beside this file
    FILE:5: media.storage_mode: unknown choice; did you mean file?
    FILE:7: accounts.sky.password: is missing; give it a value
    FILE:10: accounts.sky.pasword: unknown key; did you mean password?
    FILE:11: accounts.my toot.provider: unknown choice; did you mean bravo?
    FILE:11: accounts.my toot: start an account name with a letter or digit, and use up to 64 letters, digits, _ . and -
    FILE:13: routes[0].from: an invite link does not name a chat; use the chat id, which \`tgmirror chats list\` shows
    FILE:14: routes[0].to[0]: no account is named "skye"; did you mean sky?
    FILE:15: routes[0].language: use a language tag, such as en, uk or pt-BR
    FILE:16: routes[0].footer: the only placeholders are {link}, {channel} and {author}
    FILE:17: routes[0].delay_seconds: must be a plain number, such as 10 or 2.5
    FILE:18: routes[0].hashtags.exclude[0]: a hashtag is one word of letters, digits and _; list several as [one, two]"
  `);
});

test.for([
  ['    hashtags:\n      exclude: #nomirror\n', 7],
  ['    hashtags:\n      exclude:\n        - #nomirror\n', 8],
  ['    hashtags:\n      exclude:\n        #nomirror\n', 8],
  ['    hashtags:\n      exclude: one #two\n', 7],
  ['    hashtags:\n      exclude: [#nomirror]\n', 7],
  ['    hashtags: { exclude: [one, #два] }\n', 6],
  ['    hashtags:\n      exclude: [\n        "one", #two\n      ]\n', 8],
  ['    footer: via {link} #news\n', 6],
] as const)('an unquoted hashtag is rejected, not dropped: %j', ([lines, line]) => {
  expect(getLoadErrorMessage(ROUTE + lines)).toMatch(
    new RegExp(`^FILE:${line}: routes.*an unquoted # starts a comment`),
  );
});

test('a YAML comment next to a hashtag setting is not reported as an unquoted hashtag', () => {
  const lines = '    hashtags:\n      #include: [a]\n      exclude: # mine\n        - b # why\n        #- c\n';
  expect(loadYaml(ROUTE + lines).routes[0]?.hashtags).toEqual({ include: [], exclude: ['b'] });
});

test.for([
  ['routes:\n  - from: @hunter', 'FILE:2: YAML forbids an unquoted @'],
  ['http: { token: ${hunter} }', 'FILE:1: inside { } or [ ], write "${NAME}" in quotes'],
  ['http:\n\ttoken: hunter', 'FILE:2: YAML forbids tabs'],
  ['http:\n  token: "hunter\\q"', 'FILE:2: a backslash'],
  ['http:\n  token: "hunter', 'FILE:2: a closing quote'],
  ['http:\n  token: *hunter', 'put the value in quotes'],
  ['http:\n  token: !hunter', 'put the value in quotes'],
  ['http:\n  token: |hunter', 'FILE:2: this is not valid YAML'],
  ['http:\n  token: a: hunter', 'needs quotes'],
  ['http: { token: a,hunter }', 'FILE:1: http: contains an unknown key with no value'],
  ['http: { token:hunter }', 'put a space after each colon'],
  ['http: { token: { hunter: 1 } }', 'http.token: must be text'],
  ['http: {}\nhttp: { token: hunter }', 'FILE:2: this key appears twice'],
  ['data_dir:\u00a0hunter\nroutes:', 'FILE:1: this line contains a no-break space'],
  ['hunter', 'FILE: must be a section'],
] as const)('a syntax error is explained without quoting the value: %j', ([yaml, advice]) => {
  expect(getLoadErrorMessage(yaml)).toContain(advice);
  expect(getLoadErrorMessage(yaml)).not.toContain('hunter');
});

test('rejects a file that is not UTF-8 or is too large', () => {
  expect(getLoadErrorMessage(Buffer.from('\ufeffroutes:', 'utf16le'))).toContain(
    'save it again with the encoding UTF-8',
  );
  expect(getLoadErrorMessage('#'.repeat(2 ** 21))).toContain('larger than 1 MiB');
});
