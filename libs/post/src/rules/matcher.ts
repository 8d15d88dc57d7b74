import { compileTextPattern, isPatternSyntax, type TextPattern } from '@tgmirror/config';

const MAX_CACHED_MATCHERS = 1000;
const matcherCache = new Map<string, TextPattern>();

/** Returns the matcher for the literal text or `/pattern/flags` of a rule. `ignoreCase` applies only to a literal. */
export function getMatcher(value: string, { ignoreCase = false } = {}): TextPattern {
  if (matcherCache.size >= MAX_CACHED_MATCHERS) matcherCache.clear();
  return matcherCache.getOrInsertComputed(`${ignoreCase}:${value}`, () =>
    isPatternSyntax(value) ? compileTextPattern(value) : compileLiteral(value, ignoreCase),
  );
}

/**
 * Ignores the differences that an editor cannot see or type: the kind and amount of white space between words, emoji
 * variation selectors, and Unicode normalization. No two quantifiers overlap, so backtracking is bounded.
 */
function compileLiteral(literal: string, ignoreCase: boolean): TextPattern {
  const forms = new Set([literal, literal.normalize('NFC'), literal.normalize('NFD')]);
  const regexp = new RegExp([...forms].map(toLiteralSource).join('|'), ignoreCase ? 'giu' : 'gu');
  return {
    test: (text) => text.search(regexp) >= 0,
    *iterateMatches(text) {
      for (const { index, 0: matchText } of text.matchAll(regexp)) {
        yield { start: index, end: index + matchText.length, getGroupRange: () => undefined };
      }
    },
  };
}

function toLiteralSource(literal: string): string {
  return literal.replace(/(?<=\S)(\s+)(?=\S)|(\p{Extended_Pictographic})\ufe0f?|./gsu, (character, space, emoji) => {
    if (space) return String.raw`\s+`;
    return emoji ? String.raw`${emoji}\ufe0f?` : RegExp.escape(character);
  });
}
