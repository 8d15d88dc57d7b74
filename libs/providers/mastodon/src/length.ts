import { type Format, hasAtMostGraphemes, maskUnambiguousUrls } from '@tgmirror/post';
import type { Software } from './software.ts';

/** A mention of an account on another server. Its first group is all that Mastodon counts. */
export const MENTION = /(?<![=/\p{L}\p{N}_])(@\w+(?:[.-]+\w+)*)(?:@[\p{L}\p{N}_]+(?:[.-]+[\p{L}\p{N}_]+)*)?/gu;

/** The start of what the server may treat as a URL although twitter-text does not. */
const POSSIBLE_URL = /(?:(?:https?|dat|dweb|ipfs|ipns|ssb|gopher|gemini):\/\/|xmpp:|magnet:\?)[\w.-]*/gi;

/** Mastodon counts graphemes, each URL with a scheme as `urlLength`, and a mention without its host. */
async function createMastodonLengthCheck(max: number, urlLength: number): Promise<Format['fits']> {
  const { default: twitter } = await import('twitter-text');
  const placeholder = 'x'.repeat(urlLength);

  function replaceUrls(text: string): string {
    let counted = '';
    let from = 0;
    for (const { indices } of twitter.extractUrlsWithIndices(text, { extractUrlsWithoutProtocol: false })) {
      counted += text.slice(from, indices[0]) + placeholder;
      from = indices[1];
    }
    return counted + text.slice(from);
  }

  return (rawText, contentWarning = '') => {
    const text = maskUnambiguousUrls(rawText, urlLength);
    const maxUrlCount = text.includes(':') ? (text.match(POSSIBLE_URL)?.length ?? 0) : 0;
    if (contentWarning.length + text.length + maxUrlCount * urlLength <= max) return true;
    // URL extraction is slow, so first reject a text whose other words alone exceed `max`.
    const plainWords = text.split(/\s+/).filter((word) => !/[:@]/.test(word));
    if (!hasAtMostGraphemes(max, plainWords.join(' '))) return false;
    const counted = (maxUrlCount > 0 ? replaceUrls(text) : text)
      .replace(POSSIBLE_URL, (start) => start.padEnd(urlLength, 'x'))
      .replace(MENTION, '$1');
    return hasAtMostGraphemes(max, contentWarning + counted);
  };
}

/** The servers that count URLs and mentions in full, and whether `text` has at most `max` of the units that each counts. */
const LENGTH_CHECKS: Partial<Record<Software, (max: number, text: string) => boolean>> = {
  akkoma: hasAtMostGraphemes,
  gotosocial: (max, text) => [...text].length <= max,
  sharkey: (max, text) => text.length <= max,
};

/** How `software` measures a post, for a limit of `maxLength`. */
export async function createLengthRules(
  software: Software,
  maxLength: number,
  urlLength: number,
): Promise<Pick<Format, 'fits' | 'maxLength' | 'urlLength'>> {
  const hasAtMost = LENGTH_CHECKS[software];
  if (!hasAtMost) return { maxLength, urlLength, fits: await createMastodonLengthCheck(maxLength, urlLength) };
  return { maxLength, fits: (text, contentWarning = '') => hasAtMost(maxLength, contentWarning + text) };
}
