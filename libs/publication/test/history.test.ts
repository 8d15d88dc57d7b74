import { expect, test } from 'vitest';
import { MAX_HISTORY_LENGTH, recordAction } from '../src/history.ts';

const DONE = { kind: 'done', value: {} };
const FAILED = { kind: 'not-sent', reason: 'Unreachable' };

const withPart = (remoteState, stored) => ({ ...remoteState, parts: [{ stored }] });

/** Records one send of `text` for each of `sends`, and returns the remote state. */
function recordSends(sends, post = {}) {
  return sends.reduce(
    (remoteState, [text, outcome], now) => {
      const write = { op: 'edit', index: 0, fingerprint: text, draft: { part: { text, facets: [], media: [] } } };
      const isDone = outcome === DONE;
      const transition = {
        state: { remoteState: isDone ? withPart(remoteState, text) : remoteState },
        action: { kind: 'continue' },
        records: isDone ? { confirmedWrite: { attempt: { write } } } : undefined,
      };
      const action = { kind: 'send', attempt: { write } };
      return recordAction(transition, action, { now, task: { post } }, { outcome, dollars: isDone ? 1 : 0 }).state
        .remoteState;
    },
    { parts: [] },
  );
}

test('only the visible content is kept, and repeated failures share an entry', () => {
  const { contents, history, dollars } = recordSends([
    ['a', DONE],
    ['b', DONE],
    ['c', FAILED],
    ['c', FAILED],
  ]);
  expect(contents).toEqual([{ fingerprint: 'b', text: 'b' }]);
  expect(history).toMatchObject([{ at: 0 }, { at: 1 }, { at: 3, outcome: 'not-sent', count: 2 }]);
  expect(dollars).toBe(2);
});

test('a full history keeps its first entry and the latest ones', () => {
  const { history } = recordSends(Array.from({ length: 50 }, (_, index) => [`v${index}`, DONE]));
  expect(history).toHaveLength(MAX_HISTORY_LENGTH);
  expect([history[0].at, history.at(-1).at]).toEqual([0, 49]);
});

test('the text of an erased post is not stored again', () => {
  expect(recordSends([['a', DONE]], { isErased: true }).contents).toBeUndefined();
});
