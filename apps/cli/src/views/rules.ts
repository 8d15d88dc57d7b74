import type { RuleSuggestion, RuleSuggestions } from '@tgmirror/operations';
import { formatCount, formatDollars, joinPhrases } from '../terminal/format.ts';
import { joinBlocks } from '../terminal/layout.ts';

/** Formats a rule as a YAML flow mapping. A pattern is single-quoted, so that its backslashes need no escapes. */
export function formatYamlRule(rule: object): string {
  const entries = Object.entries(rule).map(([key, value]) => {
    const isSingleQuoted = typeof value === 'string' && value.includes('\\') && !value.includes('\n');
    return `${key}: ${isSingleQuoted ? `'${value.replaceAll("'", "''")}'` : JSON.stringify(value)}`;
  });
  return `{ ${entries.join(', ')} }`;
}

/** The suggestions as YAML that can be pasted into a route, with the evidence in comments. */
export function formatRuleSuggestions({ suggestions, posts, account, saving_usd }: RuleSuggestions): string {
  const postCount = formatCount(posts, 'post');
  if (suggestions.length === 0) return `No signature or advert marker needs a new rule in ${postCount}.`;
  const sections = [...Map.groupBy(suggestions, ({ key }) => key)].map(([key, rules]) =>
    [`${key}:`, ...rules.flatMap(formatSuggestion)].join('\n'),
  );
  const saving = saving_usd ? ` On ${account}, they would have saved about ${formatDollars(saving_usd)}.` : '';
  return joinBlocks(`# From ${postCount}. Add the rules that you want to the chat's route.${saving}`, ...sections);
}

function formatSuggestion({ key, rule, matches, examples, saving_usd }: RuleSuggestion): string[] {
  const summary = joinPhrases(formatCount(matches, 'post'), saving_usd && `saves about ${formatDollars(saving_usd)}`);
  return [
    `  # ${summary}`,
    // Every example of a signature has the same text.
    ...examples
      .slice(0, key === 'replace' ? 1 : undefined)
      .map(({ ref, text }) => `  #   ${ref}  ${text.replace(/\s+/g, ' ')}`),
    `  - ${formatYamlRule(rule)}`,
  ];
}
