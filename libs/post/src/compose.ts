import type { Format } from './format.ts';
import { toMarkupSpan } from './markup.ts';
import type { Facet } from './part.ts';
import type { Span } from './span.ts';

/** An invisible character that terminates a mention, cashtag or domain in every network's parser. */
export const ZERO_WIDTH_SPACE = '\u200b';

/** An @ after a word character belongs to an email address, except that X parses `RT@name` as a mention. */
const MENTION_SIGN = /(?:(?<![a-zA-Z\d_])|(?<=(?<![\w+~.-])[rR][tT]))[@＠](?=[\w\u017f\u212a])/g;
const CASHTAG_SIGN = /(?<![\w$])\$(?=[a-z]{1,6}(?![a-z\d]))/gi;

export const escapeMentions = (text: string): string =>
  text.includes('@') || text.includes('＠') ? text.replace(MENTION_SIGN, `$&${ZERO_WIDTH_SPACE}`) : text;

/** Builds the final text and facets of one part. Runs after splitting, because a split can create a mention. */
export function composeText(spans: readonly Span[], format: Format): { text: string; facets: Facet[] } {
  if (format.renderMarkup) return { text: format.renderMarkup(spans.map(toMarkupSpan)), facets: [] };
  const { maxCashtags } = format;
  const facets: Facet[] = [];
  let text = '';
  let cashtagCount = 0;
  for (const span of spans) {
    let spanText = span.text;
    // On a network with facets, plain text never creates a mention.
    if (!span.atomic && format.links === 'inline') spanText = escapeMentions(spanText);
    if (!span.atomic && maxCashtags !== undefined && spanText.includes('$')) {
      spanText = spanText.replace(CASHTAG_SIGN, (sign) =>
        ++cashtagCount > maxCashtags ? sign + ZERO_WIDTH_SPACE : sign,
      );
    }
    if (span.feature) {
      const byteStart = Buffer.byteLength(text);
      facets.push({ ...span.feature, byteStart, byteEnd: byteStart + Buffer.byteLength(spanText) });
    }
    text += spanText;
  }
  return { text, facets };
}
