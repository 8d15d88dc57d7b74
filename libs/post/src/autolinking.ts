import { escapeMentions, ZERO_WIDTH_SPACE } from './compose.ts';
import type { Format } from './format.ts';
import type { Span } from './span.ts';

/** Matches a URL span, optionally in parentheses. Captures the opening parenthesis, origin, path and query. */
const URL_SPAN = /^(\()?(https?:\/\/[^/?#]+)([^?]*)(\?.*)?$/is;
/** A balanced, non-empty pair, which Mastodon and X accept in a path, or else a single parenthesis. */
const PARENTHESES = /\((?:[^()]|\([^()]+\))+\)|[()]/g;
/** Trailing characters that Mastodon or X excludes from a link, and that can be percent-encoded without changing it. */
const PATH_ENDING = /[.!*';:=,$[\]~&@]$/;
const QUERY_ENDING = /(?<=.)[.!*';:,$[\]~@()?]$/;
/** A URL, optionally in parentheses, that has no other parenthesis and does not end its path or query in punctuation. */
const NEEDS_NO_ESCAPE = /^(?:[^()?]*[\w/](?:\?[^()]*\w)?|\([^()?]*[\w/](?:\?[^()]*\w)?\))$/;

const WORD = /[^\s，。、]+/g;
const DOMAIN_DOT = /\.(?=\p{L}[\p{L}\p{M}])/gu;

const percentEncode = (character: string): string => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;

/** Rewrites hashtags and URLs so that a network without facets links each in full. Other spans are not copied. */
export function escapeForAutolinking(spans: readonly Span[], { strictAutolinking }: Format): Span[] {
  return spans.map((span, index) => {
    if (!span.atomic) return span;
    if (!span.text.startsWith('#'))
      return NEEDS_NO_ESCAPE.test(span.text) ? span : { ...span, text: escapeUrl(span.text) };
    return strictAutolinking && /\S/.test(spans[index - 1]?.text.at(-1) ?? '')
      ? { ...span, text: ` ${span.text}` }
      : span;
  });
}

/** Inserts a zero-width space into each plain word that the network would link, such as `setup.py`. */
export function disableBareDomains(spans: Span[], { hasUrl }: Format): Span[] {
  if (!hasUrl) return spans;
  const disableWord = (word: string): string =>
    word.includes('.') && hasUrl(escapeMentions(word)) ? word.replace(DOMAIN_DOT, `.${ZERO_WIDTH_SPACE}`) : word;
  return spans.map((span) =>
    span.atomic || span.text.search(DOMAIN_DOT) < 0 ? span : { ...span, text: span.text.replace(WORD, disableWord) },
  );
}

function escapeUrl(text: string): string {
  const closing = text.startsWith('(') ? ')' : '';
  const [, opening = '', origin, path = '', query] = URL_SPAN.exec(text.slice(0, text.length - closing.length)) ?? [];
  if (!origin) return text;
  const escapedPath = path
    .replace(PARENTHESES, (match) => (match.length > 1 ? match : percentEncode(match)))
    .replace(PATH_ENDING, percentEncode);
  return opening + origin + escapedPath + (query?.replace(QUERY_ENDING, percentEncode) ?? '') + closing;
}
