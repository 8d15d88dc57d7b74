import { HOUR, MINUTE, SECOND } from '@tgmirror/base';
import * as fc from 'fast-check';
import { generateWords } from '../../support/content.ts';
import { RECONCILE_MS } from '../fixture.ts';

const SOURCE_COUNT = 100;

const chooseByWeight = <T>(...choices: [number, fc.Arbitrary<T>][]): fc.Arbitrary<T> =>
  fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));
const createKindConstant = <const T extends string>(kind: T) => fc.constant({ kind });
const createKindRecord = <const T extends string, F>(kind: T, fields: { [K in keyof F]: fc.Arbitrary<F[K]> }) =>
  fc.record<F>(fields).map((values) => ({ kind, ...values }));

/** A source has few text variants, so that edits also return to earlier ones. Variants 2 and 3 need threads. */
const variant = fc.constantFrom(0, 0, 0, 1, 1, 2, 3);
/** Selects one of the newest sources, since those are still being published. */
const offsetFromNewest = fc.nat(3);

const source = fc.record({
  chat: fc.constantFrom(0, 1),
  variant,
  hasHashtag: fc.constantFrom(false, false, true),
  shape: fc.constantFrom('text', 'text', 'text', 'text', 'text', 'identical', 'identical', 'album'),
});

const configurationChange = fc.record({
  kind: fc.constantFrom('remove-route', 'remove-route', 'remove-account', 'toggle-filter', 'toggle-visibility'),
  accountIndex: fc.nat(2),
  chatIndexes: fc.constantFrom([0], [1], [0, 1]),
});

export type ConfigurationChange = typeof configurationChange extends fc.Arbitrary<infer T> ? T : never;

/** How far the host's clock is from the servers' after a step. */
const clockErrorMs = fc.constantFrom(0, 0, -HOUR, HOUR, -2 * MINUTE, 2 * MINUTE);

const event = chooseByWeight<ScriptEvent>(
  [12, createKindRecord('edit', { offsetFromNewest, variant })],
  [2, createKindRecord('redeliver', { offsetFromNewest })],
  [3, createKindRecord('retract', { offsetFromNewest })],
  [12, createKindRecord('wait', { ms: fc.constantFrom(0, 2 * SECOND, 15 * SECOND, 70 * SECOND, 3 * MINUTE) })],
  [3, createKindConstant('resolve-held')],
  [1, createKindConstant('flush-redis')],
  [3, createKindRecord('delete', { offsetFromNewest })],
  [1, createKindRecord('lose-access', { chat: fc.nat(1), stepCount: fc.integer({ min: 1, max: 3 }) })],
  [3, createKindRecord('reconfigure', { changes: fc.array(configurationChange, { maxLength: 3 }) })],
  [2, createKindRecord('step-clock', { errorMs: clockErrorMs })],
);

export type ScriptEvent =
  | { kind: 'edit'; offsetFromNewest: number; variant: number }
  /** `redeliver`: all earlier versions arrive again, after the newest. */
  | { kind: 'redeliver' | 'retract' | 'delete'; offsetFromNewest: number }
  | { kind: 'wait'; ms: number }
  /** The bot leaves a chat for `stepCount` probe passes, during which Telegram reports each of its posts as missing. */
  | { kind: 'lose-access'; chat: number; stepCount: number }
  | { kind: 'reconfigure'; changes: ConfigurationChange[] }
  | { kind: 'step-clock'; errorMs: number }
  | { kind: 'resolve-held' | 'flush-redis' };

export type ScriptedFault =
  | { kind: 'none' | 'reset' | 'lose-response' | 'apply-then-fail' }
  | { kind: 'status'; status: number }
  | { kind: 'rate-limit' | 'apply-late'; ms: number }
  /** The request stalls for longer than the sender's lease, before or after it is applied. */
  | { kind: 'stall'; ms: number; stage: 'before' | 'after'; isConnectionDropped: boolean };

const scriptedFault = chooseByWeight<ScriptedFault>(
  [80, createKindConstant('none')],
  [2, createKindConstant('reset')],
  [3, createKindConstant('lose-response')],
  [2, createKindConstant('apply-then-fail')],
  [2, createKindRecord('status', { status: fc.constantFrom(500, 502, 503) })],
  [1, createKindRecord('rate-limit', { ms: fc.integer({ min: SECOND, max: MINUTE }) })],
  [4, createKindRecord('apply-late', { ms: fc.integer({ min: 0, max: RECONCILE_MS * 0.75 }) })],
  [
    6,
    createKindRecord('stall', {
      ms: fc.integer({ min: 11 * SECOND, max: 3 * RECONCILE_MS }),
      stage: fc.constantFrom('before', 'before', 'after'),
      isConnectionDropped: fc.constantFrom(false, false, true),
    }),
  ],
);

const faultSequence = fc.iterator(scriptedFault, { minLength: Infinity, noHistory: true });

export type ProbeFault = 'none' | 'reset' | 'rate-limit' | 'false-miss';

const probeFault = chooseByWeight<ProbeFault>(
  [96, fc.constant('none')],
  [4, fc.constantFrom('reset', 'rate-limit', 'false-miss', 'false-miss')],
);

/** The complete input of one run. Only the interleaving of the workers is nondeterministic. */
export const scripts = fc.record({
  steps: fc.array(fc.record({ source, events: fc.array(event, { maxLength: 2 }) }), {
    minLength: SOURCE_COUNT,
    maxLength: SOURCE_COUNT,
  }),
  /** The step before which Redis is restarted, in about one run out of four. */
  redisRestartIndex: fc.nat(4 * SOURCE_COUNT),
  /** The step before which a second Mastodon account is added, with a backfill. */
  newAccountIndex: fc.integer({ min: SOURCE_COUNT * 0.7, max: SOURCE_COUNT - 1 }),
  probeFaults: fc.iterator(probeFault, { minLength: Infinity, noHistory: true }),
  faultSequences: fc.tuple(faultSequence, faultSequence, faultSequence),
  mastodon: fc.record({ idempotency: fc.constantFrom('ignored', 'ignored', 'correct', 'replay-500', 'errors-cached') }),
  x: fc.record({
    premium: fc.boolean(),
    duplicateWindowMs: fc.constantFrom(0, 86_400_000),
    timelineLagMs: fc.constantFrom(0, 0, 20 * SECOND),
    pageSize: fc.constantFrom(100, 20),
    emptyPages: fc.boolean(),
    editWindowMs: fc.constant(Infinity),
  }),
});

export type Script = typeof scripts extends fc.Arbitrary<infer T> ? T : never;

const WORD_COUNTS = [2, 3, 45, 80];

/** Each word contains `textId` and `variant`, so that any part of a thread identifies its source. */
export const generateText = (textId: number, variant: number): string =>
  generateWords(`s${textId}v${variant}w`, WORD_COUNTS[variant] ?? 0);

/** The words of `generateText` in `text`, without labels, hashtags and part counters. */
export const listGeneratedWords = (text: string): string[] => text.match(/s\d+v\d+w\d+/g) ?? [];

export const parseTextId = (text: string): number => Number.parseInt(listGeneratedWords(text)[0]?.slice(1), 10);
