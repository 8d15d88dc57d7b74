// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the configuration's own syntax for variables
import { mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import * as z from 'zod';
import { YamlEditor } from '../src/editing/yaml-editor.ts';
import { ConfigDraft, EnvFile, loadConfig, ProviderRegistry, toLiteralValue } from '../src/index.ts';

const providers = new ProviderRegistry([
  {
    name: 'net',
    label: 'Net',
    accountSchema: z.strictObject({ provider: z.literal('net'), token: z.string() }),
    secretKeys: ['token'],
    capabilities: { styleOptions: [] },
  },
]);

function editText(text: string, change: (written) => unknown) {
  using directory = mkdtempDisposableSync(join(tmpdir(), 'tgm-'));
  writeFileSync(join(directory.path, 'tgmirror.yaml'), text);
  const draft = new ConfigDraft(loadConfig({ cwd: directory.path, env: {}, providers }).config.source);
  change(draft.written);
  return draft.render();
}

const BLOCK = `# Header

accounts:
    one:   # aligned
        provider: net
        token: 0123
    # trailing

routes:
-   from: "@news"  # main
    to: [one]
    replace:
    - { find: a }  # first
    - find: b  # second
# footer
`;

function addAccountAndRule({ accounts, routes }) {
  accounts.two = { provider: 'net', token: 'abc' };
  routes[0].to.push('two');
  routes[0].replace.push({ find: '#c' });
}

describe('ConfigDraft', () => {
  const edited = BLOCK.replace('0123\n', '0123\n    two:\n      provider: net\n      token: abc\n')
    .replace('[one]', '[one, "two"]')
    .replace('# second\n', '# second\n    - find: "#c"\n');

  test.each([
    ['LF', (text) => text],
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['a byte order mark', (text) => `\uFEFF${text}`],
    ['no final line break', (text) => text.trimEnd()],
    ['document markers', (text) => `---\n${text}...\n`],
  ])('changes nothing else in a file with %s', (_, encode) => {
    expect(editText(encode(BLOCK), addAccountAndRule).texts.config).toBe(encode(edited));
  });

  test('removes a rule with its own comment only', () => {
    const { texts } = editText(BLOCK, ({ routes }) => routes[0].replace.shift());
    expect(texts.config).toBe(BLOCK.replace('    - { find: a }  # first\n', ''));
  });

  test('keeps the comments of a changed route when the one before it is removed', () => {
    const text = BLOCK.replace('routes:\n', 'routes:\n-   from: "@old"  # old\n    to: [one]\n');
    const { texts } = editText(text, ({ routes }) => {
      routes.shift();
      routes[0].replace.pop();
    });
    expect(texts.config).toBe(BLOCK.replace('    - find: b  # second\n', ''));
  });

  test.each([0, 2, '\t'])('keeps JSON valid, with the indent %j', (indent) => {
    const value = parse(BLOCK);
    const { texts } = editText(JSON.stringify(value, null, indent), addAccountAndRule);
    addAccountAndRule(value);
    expect(JSON.parse(texts.config)).toEqual(value);
  });

  test.each([
    '',
    '# Empty',
    '{}',
    'accounts:\nroutes: # none\n',
    'accounts: {}\nroutes: []',
    '---\n',
    'log_level: warn',
  ])('adds the first account and route to %j', (text) => {
    const { config, texts } = editText(text, (written) => {
      written.accounts.one = { provider: 'net', token: 'abc' };
      written.routes.push({ from: '@news', to: ['one'] });
    });
    expect(config.routes).toMatchObject([{ from: 'news', to: ['one'] }]);
    for (const comment of text.match(/#.*/g) ?? []) expect(texts.config).toContain(comment);
  });

  test('rejects a change that would reach another value through an anchor', () => {
    const text = 'accounts:\n  one: &base { provider: net, token: a }\n  two: *base\n';
    expect(() => editText(text, ({ accounts }) => delete accounts.one)).toThrow(/anchor/);
    expect(() => editText(text, ({ accounts }) => Object.assign(accounts.one, { token: 'b' }))).toThrow(/anchor/);
    const { config } = editText(text, ({ accounts }) => Object.assign(accounts.two, { token: 'b' }));
    expect(config.accounts).toMatchObject({ one: { token: 'a' }, two: { token: 'b' } });
  });

  test('reads any literal value back unchanged', () => {
    const text = fc.string({
      unit: fc.constantFrom(...'${}:#"\'\n\r\\ -A\u2028\u0085\uFEFFя', 'file:', '${A}'),
      minLength: 1,
    });
    fc.assert(
      fc.property(text, fc.boolean(), (value, isJson) => {
        const { config } = editText(isJson ? JSON.stringify(parse(BLOCK)) : BLOCK, ({ routes }) => {
          routes[0].replace[1].with = toLiteralValue(value);
        });
        expect(config.routes[0].replace[1].with).toBe(value);
      }),
      { seed: 17, numRuns: 60 },
    );
  });
});

test('YamlEditor turns any mapping into any other, in every layout', () => {
  const key = fc.constantFrom('a', 'b', 'c');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('x', 'y z', '#', 'two\nlines\n', ''),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(key, tie('value'), { noNullPrototype: true }),
    ),
  }));
  const layout = fc.constantFrom(
    {},
    { indentSeq: false },
    { indent: 4 },
    { collectionStyle: 'flow' },
    { collectionStyle: 'flow', lineWidth: 20 },
  );
  fc.assert(
    fc.property(value, value, layout, (current, next, options) => {
      const editor = new YamlEditor(`${stringify({ root: current, last: 'x' }, options)}# end\n`);
      editor.update(['root'], current, next);
      expect(parse(editor.text)).toEqual({ root: next, last: 'x' });
      expect(editor.text).toContain('# end');
    }),
    { seed: 17, numRuns: 1000 },
  );
});

test('EnvFile replaces and removes a variable, and keeps the other lines', () => {
  const env = new EnvFile("# Secrets\nexport A='old' # rotated yearly\nAB=1\nB=2\n", ['C']);
  env.setSecret('A', 'new $& #');
  env.setSecret('B', undefined);
  expect(env.addSecret('C', 'c')).toBe('${C_2}');
  expect(env.text).toBe("# Secrets\nexport A='new $& #' # rotated yearly\nAB=1\nC_2=c\n");
});

test.each(["A='old\nB='other'\n", 'B="line\nA=1\nline"\n'])('EnvFile changes no other variable of %j', (text) => {
  const env = new EnvFile(text);
  expect(() => env.setSecret('A', 'new')).toThrow(/another variable/);
  expect(env.text).toBe(text);
});

test.each(['tgmirror.yaml', '.env'])('no edit starts from a %s that is not UTF-8', (name) => {
  using directory = mkdtempDisposableSync(join(tmpdir(), 'tgm-'));
  writeFileSync(join(directory.path, 'tgmirror.yaml'), BLOCK);
  const { source } = loadConfig({ cwd: directory.path, env: {}, providers }).config;
  writeFileSync(join(directory.path, name), '# café\n', { encoding: 'latin1', flag: 'a' });
  expect(() => new ConfigDraft(source)).toThrow(/not UTF-8/);
});
