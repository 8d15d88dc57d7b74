/**
 * Returns the matches of a global `pattern` that never matches the empty string. Unlike `matchAll`, it does not copy
 * the pattern, which takes longer than searching a post.
 */
export function listMatches(pattern: RegExp, text: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) matches.push(match);
  return matches;
}
