import { closest, distance } from 'fastest-levenshtein';

/** The advice for `input` that is not in `known`: the closest name if it looks like a typo, else the whole list. */
export function suggestName(input: string, known: readonly string[]): string {
  const name = input.toLowerCase();
  const nearest = closest(name, known);
  if (nearest && distance(name, nearest) <= Math.max(2, name.length / 3)) return `did you mean ${nearest}?`;
  return `use one of: ${known.join(', ')}`;
}
