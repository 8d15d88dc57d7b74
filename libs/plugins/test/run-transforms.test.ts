import { registerSecret } from '@tgmirror/base';
import { expect, test } from 'vitest';
import { runTransforms } from '../src/index.ts';

const createRun = (text: string, fields = {}) => ({ kind: 'text', text, ...fields });

function runAll(transforms, { body = [createRun('Hello')], timeoutSeconds = 30, signal = undefined } = {}) {
  const config = {
    loadedPlugins: { transforms: new Map(Object.entries(transforms)) },
    timing: { transform_seconds: timeoutSeconds },
  };
  const request = { names: Object.keys(transforms), body, context: { revision: 1 } };
  return runTransforms(config, request, { account: 'toot', provider: 'mastodon', signal });
}

test('each transform receives the result of the previous one', async () => {
  const append = (suffix) => async (input) => ({ text: input.text + suffix });
  const outcome = await runAll({ first: append(' a'), unchanged: () => {}, last: append(' b') });
  expect(outcome).toEqual({ kind: 'done', body: [createRun('Hello a b')] });
  expect(await runAll({ unchanged: () => {} })).toEqual({ kind: 'done', body: undefined });
});

test.each([
  ['secret words', 'a value of type string'],
  [[], 'a value of type array'],
  [{}, 'a text of type undefined'],
  [{ text: 5 }, 'a text of type number'],
  [{ skip: true }, 'must be a non-empty reason'],
  [{ skip: 'no', text: 'yes' }, 'excludes text'],
  [{ text: 'a'.repeat(65_537) }, 'the maximum is 65536'],
  [{ text: 'a', entities: {} }, 'not an array'],
  [{ text: 'a', entities: [null] }, 'entities[0] without a string type'],
  [{ text: 'a', entities: [{ type: 'spoiler', offset: 0, length: 2 }] }, 'ends at 2 in a text of length 1'],
  [{ text: 'a', entities: [{ type: 'text_link', offset: 0, length: 1 }] }, 'a text_link without a url'],
])('the invalid result %# is a failure', async (result, reason) => {
  const outcome = await runAll({ bad: () => result });
  expect(outcome).toEqual({ kind: 'failed', reason: expect.stringContaining(reason) });
  expect(outcome.reason).not.toContain('secret words');
});

test('a timeout and a stop abort the signal, and end a transform that ignores it', async () => {
  const signals = [];
  const hang = (_, { signal }) => new Promise(() => signals.push(signal));
  expect((await runAll({ hang }, { timeoutSeconds: 0.01 })).reason).toContain('timed out after 0.01 s');
  expect((await runAll({ hang }, { signal: AbortSignal.timeout(1) })).reason).toContain('the process is stopping');
  expect(signals.map(({ aborted }) => aborted)).toEqual([true, true]);
});

test('a reason is one line without secrets', async () => {
  registerSecret('hunter2hunter2');
  const { reason } = await runAll({ leak: () => Promise.reject(new Error('key\nhunter2hunter2')) });
  expect(reason).toBe('The transform "leak" failed: key [secret].');
});

const link = { kind: 'link', text: 'here', url: 'https://example.com/' };
const spoiler = createRun('butler', { spoiler: true });

test.each([
  ['keeps a link whose label remains', [createRun('See '), link], { text: 'Look here' }, [createRun('Look '), link]],
  ['drops a link whose label is ambiguous', [link], { text: 'here, there' }, [createRun('here, there')]],
  ['drops links for empty entities', [link], { text: 'here', entities: [] }, [createRun('here')]],
  ['moves a spoiler', [spoiler], { text: 'The butler' }, [createRun('The '), spoiler]],
  ['hides all if a spoiler changes', [spoiler], { text: 'Le valet' }, [{ ...spoiler, text: 'Le valet' }]],
  ['hides all if a spoiler is repeated', [spoiler], { text: 'butler butler' }, [{ ...spoiler, text: 'butler butler' }]],
  [
    'hides all if entities lack the spoiler',
    [spoiler],
    { text: 'A butler', entities: [] },
    [{ ...spoiler, text: 'A butler' }],
  ],
  [
    'detects a new mention',
    [link],
    { text: 'here @alice' },
    [link, createRun(' '), { kind: 'mention', text: '@alice' }],
  ],
  [
    'leaves a plain name unlinked',
    [createRun('@alice')],
    { text: '@alice' },
    [{ kind: 'mention', text: '@alice', unmarked: true }],
  ],
])('a result %s', async (_, body, result, expectedBody) => {
  expect(await runAll({ edit: () => result }, { body })).toEqual({ kind: 'done', body: expectedBody });
});
