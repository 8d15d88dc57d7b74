import { maskUnambiguousUrls } from '@tgmirror/post';
import loadTwitterText from './twitter-text.cjs';

export const URL_WEIGHT = 23;

/** Every URL contains one of these: a dot and the start of a top-level domain. */
const DOMAIN_END = /\.\p{L}[\p{L}\p{M}]/gu;

/** An unambiguous URL. In a text of at most `PLAIN_URL_MAX_TEXT`, it cannot exceed X's maximum URL length. */
const PLAIN_URL = /(?:^|\s)https?:\/\/(?:[a-z\d]{1,63}\.)+(?:com|org|net|me)(?:[/\s]|$)/;
const PLAIN_URL_MAX_TEXT = 4000;

/** Every emoji sequence contains one of these. */
const EMOJI = /[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}]|\u20e3/u;

/** The only emoji whose code points have weight 1. */
const UNIT_WEIGHT_EMOJI = /[©®]/g;

/** Invisible characters for which X rejects a whole post. */
const FORBIDDEN = /[\ufeff\ufffe\uffff]/g;

/** Returns `text` as it is sent to X. */
export const removeForbiddenCharacters = (text: string): string => text.replace(FORBIDDEN, '');

/** Whether X counts the text as `max` or less. Calls twitter-text only if URLs or emoji could change the result. */
export function isWithinLength(max: number, rawText: string): boolean {
  const text = maskUnambiguousUrls(rawText.normalize(), URL_WEIGHT);
  const weight = computeCharacterWeight(text);
  const maxUrlCount = countMatches(DOMAIN_END, text);
  if (weight + maxUrlCount * URL_WEIGHT + countMatches(UNIT_WEIGHT_EMOJI, text) <= max) return true;
  const ambiguousWords = text.split(/[ \n]/).filter((word) => countMatches(DOMAIN_END, word) > 0 || EMOJI.test(word));
  if (weight - ambiguousWords.reduce((sum, word) => sum + computeCharacterWeight(word), 0) > max) return false;
  return loadTwitterText().parseTweet(text).weightedLength <= max;
}

/** Whether X finds a URL in the text. A bare domain is one, even `main.py`. */
export function hasUrl(rawText: string): boolean {
  const text = removeForbiddenCharacters(rawText).normalize();
  if (countMatches(DOMAIN_END, text) === 0) return false;
  if (text.length <= PLAIN_URL_MAX_TEXT && PLAIN_URL.test(text)) return true;
  return loadTwitterText().extractUrls(text).length > 0;
}

const countMatches = (pattern: RegExp, text: string): number => text.match(pattern)?.length ?? 0;

/** The weight of the text if it contained no URL and no emoji. Each half of a surrogate pair weighs 1. */
function computeCharacterWeight(text: string): number {
  let weight = text.length;
  for (let index = 0; index < text.length; index++) {
    const code = text.codePointAt(index) ?? 0;
    if (code > 0xffff) index++;
    else if (!hasUnitWeight(code)) weight++;
  }
  return weight;
}

export const weighCharacter = (codePoint: number): number => (hasUnitWeight(codePoint) ? 1 : 2);

const hasUnitWeight = (code: number): boolean =>
  code <= 0x10ff ||
  (code >= 0x2000 && code <= 0x200d) ||
  (code >= 0x2010 && code <= 0x201f) ||
  (code >= 0x2032 && code <= 0x2037);
