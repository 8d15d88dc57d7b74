import twitter from 'twitter-text';

const URL_WEIGHT = 23;
const DOT_BEFORE_LETTER = /\.\p{L}/gu;

/** A URL with its scheme, and its range in the text. */
export interface ExtractedUrl {
  expanded: string;
  start: number;
  end: number;
}

/** Extracts URLs, including bare domains. twitter-text is slow, so it receives only words that could contain one. */
export function extractUrls(text: string): ExtractedUrl[] {
  if (!text.match(DOT_BEFORE_LETTER)) return [];
  const words = [...text.matchAll(/[^ \n]+/g)].filter(([word]) => word.match(DOT_BEFORE_LETTER));
  return words.flatMap(({ 0: word, index }) =>
    twitter.extractUrlsWithIndices(word).map(({ url, indices: [start, end] }) => ({
      expanded: /^https?:\/\//i.test(url) ? url : `http://${url}`,
      start: index + start,
      end: index + end,
    })),
  );
}

/** Whether the weighted length of `text` exceeds `limit`. Skips parsing if an upper bound is within `limit`. */
export function isTooLong(text: string, limit: number): boolean {
  const maxUrlCount = text.match(DOT_BEFORE_LETTER)?.length ?? 0;
  const maxWeight = Math.min(text.length * 2, Buffer.byteLength(text)) + maxUrlCount * URL_WEIGHT;
  return maxWeight > limit && twitter.parseTweet(text).weightedLength > limit;
}

/** Whether a text has more cashtags than the one allowed. */
export const hasSeveralCashtags = (text: string): boolean =>
  text.includes('$') && twitter.extractCashtags(text).length > 1;

/** Extracts the URLs, hashtags and mentions that X links. */
export function extractEntities(text: string): { links: string[]; tags: string[]; mentions: string[] } {
  const links = extractUrls(text).map((url) => url.expanded);
  return { links, tags: twitter.extractHashtags(text), mentions: twitter.extractMentions(text) };
}
