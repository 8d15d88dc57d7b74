import { createRequire } from 'node:module';
import { getErrorMessage, UserError } from '@tgmirror/base';
import type { RE2JS } from 're2js';

/** One match of a pattern, in UTF-16 code units. */
export interface PatternMatch {
  start: number;
  end: number;
  /** The range of a capture group: empty if the group did not participate, undefined if the pattern has none such. */
  getGroupRange(group: number | string): [start: number, end: number] | undefined;
}

/** A compiled `/pattern/flags`. One search takes time linear in the length of the text. */
export interface TextPattern {
  test(text: string): boolean;
  /** Each result is valid until the next one is requested. Throws a `RuleLimitError` on a timeout. */
  iterateMatches(text: string): Iterable<PatternMatch>;
}

/** A rule exceeded a limit before it had replaced every match, so its post must not be published. */
export class RuleLimitError extends UserError {
  override readonly name = 'RuleLimitError';

  constructor(find: string, problem: string) {
    super('config', `The replace rule for ${JSON.stringify(find)} ${problem}.`);
  }
}

const PATTERN_SYNTAX = /^\/(.+)\/([a-z]*)$/s;
/** The cost of a search is proportional to the number of instructions. */
const MAX_PROGRAM_SIZE = 1000;
/**
 * Each search may read the rest of the text, so finding all matches can be quadratic. The timeout is in CPU time, so
 * that the load of the host does not cause it.
 */
const MATCH_TIMEOUT_MS = 250;

export const isPatternSyntax = (value: string): boolean => PATTERN_SYNTAX.test(value);

/** Compiles `value`, for which `isPatternSyntax` holds. Throws an error that says how to correct an invalid one. */
export function compileTextPattern(value: string): TextPattern {
  const [, source = '', flags = ''] = PATTERN_SYNTAX.exec(value) ?? [];
  if (/[^gimsu]/.test(flags)) {
    throw new Error('the flags of a /pattern/ are i, m and s; to match text between slashes, write /\\/text\\//');
  }
  const regexp = compileRegExp(source, flags.replace(/[gu]/g, ''));
  if (regexp.programSize() > MAX_PROGRAM_SIZE) {
    throw new Error('the pattern is too large; lower its repetition counts, or split it into several rules');
  }
  const groupIndexes = new Map(Object.entries(regexp.namedGroups()));
  return {
    test: (text) => regexp.test(text),
    *iterateMatches(text) {
      const matcher = regexp.matcher(text);
      const getGroupRange: PatternMatch['getGroupRange'] = (group) => {
        const index = typeof group === 'number' ? group : groupIndexes.get(group);
        if (index === undefined || index > regexp.groupCount()) return undefined;
        return [Math.max(matcher.start(index), 0), Math.max(matcher.end(index), 0)];
      };
      const deadline = getCpuTimeMs() + MATCH_TIMEOUT_MS;
      while (matcher.find()) {
        if (getCpuTimeMs() > deadline) {
          throw new RuleLimitError(value, `timed out after ${MATCH_TIMEOUT_MS} ms; simplify its pattern`);
        }
        yield { start: matcher.start(), end: matcher.end(), getGroupRange };
      }
    },
  };
}

function getCpuTimeMs(): number {
  const { user, system } = process.threadCpuUsage();
  return (user + system) / 1000;
}

function compileRegExp(source: string, flags: string): RE2JS {
  // Required on first use, so that a configuration without a pattern does not load the engine.
  const engine: typeof RE2JS = createRequire(import.meta.url)('re2js').RE2JS;
  try {
    return engine.compile((flags && `(?${flags})`) + engine.translateRegExp(source));
  } catch (error) {
    if (/\(\?<?[=!]|\\[1-9k]/.test(source)) {
      throw new Error('lookahead, lookbehind and backreferences are not supported; capture the context, and use $1');
    }
    // The engine's message ends with an excerpt of the value, which a configuration error never quotes.
    const cause = getErrorMessage(error).replace(/^error parsing regexp: |: `.*/gs, '');
    throw new Error(`the pattern is invalid: ${cause}`);
  }
}
