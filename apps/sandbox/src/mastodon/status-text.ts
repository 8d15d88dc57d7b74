import twitter from 'twitter-text';
import { escapeHtml, exceedsGraphemes } from '../core/text.ts';
import type { MastodonLimits } from './instance.ts';

const MENTION = /(?<![=/\p{L}\p{N}_])@(\w+(?:[.-]+\w+)*)(@[\p{L}\p{N}_.-]+[\p{L}\p{N}_])?/gu;
const HASHTAG = /(?<=^|\s)[#＃]((?:[\p{L}\p{M}\p{N}_·]|\u200c)*\p{L}(?:[\p{L}\p{M}\p{N}_·]|\u200c)*)/gu;
const LINK = /https?:\/\/[^\s<>"]+/gi;

/** Replaces each link: a URL with a scheme and a known top-level domain, excluding trailing punctuation. */
function replaceLinks(text: string, replace: (url: string) => string): string {
  return text.replace(LINK, (candidate) => {
    const [extractedUrl] = twitter.extractUrls(candidate);
    if (!extractedUrl || !candidate.startsWith(extractedUrl)) return candidate;
    const trimmed = candidate.replace(/[.,:;!?'»”)\]]+$/, '');
    const url = extractedUrl.length > trimmed.length ? extractedUrl : trimmed;
    return replace(url) + candidate.slice(url.length);
  });
}

/** Whether a status exceeds `limits.maxCharacters`, by the counting rules of `limits.software`. */
export function isTooLong(text: string, spoiler: string, limits: MastodonLimits): boolean {
  if (limits.software === 'sharkey') return text.length > limits.maxCharacters;
  if (limits.software === 'gotosocial') return [...(spoiler + text)].length > limits.maxCharacters;
  if (limits.software === 'akkoma') return exceedsGraphemes(spoiler + text, limits.maxCharacters);
  const maxLinkCount = text.split('://').length - 1;
  if (spoiler.length + text.length + maxLinkCount * limits.charactersPerUrl <= limits.maxCharacters) return false;
  const countableText = replaceLinks(text, () => 'x'.repeat(limits.charactersPerUrl)).replace(MENTION, '@$1');
  return exceedsGraphemes(spoiler + countableText, limits.maxCharacters);
}

/** Extracts what Mastodon links. Every `@name` counts as a mention, whether or not the account exists. */
export function extractEntities(text: string): { links: string[]; tags: string[]; mentions: string[] } {
  const links: string[] = [];
  const textWithoutLinks = replaceLinks(text, (url) => {
    links.push(url);
    return ' ';
  });
  const findMatches = (pattern: RegExp): string[] =>
    [...textWithoutLinks.matchAll(pattern)].map(([match]) => match.slice(1));
  return { links, tags: findMatches(HASHTAG), mentions: findMatches(MENTION) };
}

/** Renders the `content` field of a status. */
export function renderHtml(text: string): string {
  const paragraphs = text ? escapeHtml(text).split(/\n{2,}/) : [];
  return paragraphs.map((paragraph) => `<p>${paragraph.replaceAll('\n', '<br />')}</p>`).join('');
}
