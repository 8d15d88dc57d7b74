import { listMatches } from './matches.ts';
import type { RunType, TextRun } from './post.ts';
import { normalizeWebUrl } from './web-url.ts';

/** A range of text with its run type. If set, `text` replaces the source text of the range. */
export interface TextMark {
  start: number;
  end: number;
  runType: RunType;
  text?: string;
  flags?: Pick<TextRun, 'unmarked' | 'invisibleLabel'>;
}

const WORD_CHARACTERS = String.raw`\p{L}\p{M}\p{N}_`;
const TAG = String.raw`#[${WORD_CHARACTERS}\u200c\u00b7]+`;
const URL_CHARACTER = String.raw`[^\s<>"«»“”「」、。，！？]`;
const FULL_URL = String.raw`(?<![a-z\d])https?://${URL_CHARACTER}+`;
// Without a scheme, only `www.` or a common top-level domain distinguishes a URL from a file name or a missing space.
const HOST = String.raw`www(?:\.[a-z\d-]{1,63}){2,8}|(?:[a-z\d-]{1,63}\.){1,8}(?:com|org|net|edu|gov|info|io|me|dev|app)`;
const BARE_URL = String.raw`(?<![${WORD_CHARACTERS}@＠./-])(?:${HOST})(?![${WORD_CHARACTERS}@+-]|\.\w)(?:/${URL_CHARACTER}*)?`;
const HASHTAG = String.raw`(?<![${WORD_CHARACTERS}&/#])${TAG}(?:@\w{3,32})?`;
const MENTION = String.raw`(?<![${WORD_CHARACTERS}@/])@[a-z]\w{3,31}(?![${WORD_CHARACTERS}])`;

const PROSE_PATTERN = new RegExp([FULL_URL, BARE_URL, HASHTAG, MENTION].join('|'), 'giu');
const CODE_PATTERN = new RegExp(FULL_URL, 'giu');
const TAG_PATTERN = new RegExp(String.raw`^(${TAG})(?:@\w+)?$`, 'u');

/** Parses the range as a hashtag, mention or URL. Returns undefined if it is none of these. */
export function parseMark(text: string, start: number, end: number): TextMark | undefined {
  const rangeText = text.slice(start, end);
  if (rangeText.startsWith('#')) {
    const tag = TAG_PATTERN.exec(rangeText)?.[1];
    return tag && /\p{L}/u.test(tag) ? { start, end, runType: { kind: 'tag' }, text: tag } : undefined;
  }
  if (rangeText.startsWith('@')) {
    // Telegram also marks the prefix of `@name@host` and `@name.bsky.social`, which are not Telegram accounts.
    const isExternalHandle = /^(?:@\w|\.[a-z\d-]+\.[a-z]{2})/.test(text.slice(end, end + 80));
    return /^@\w+$/.test(rangeText) && !isExternalHandle ? { start, end, runType: { kind: 'mention' } } : undefined;
  }
  const url = /^[^\s\p{Cc}]*[.:][^\s\p{Cc}]+$/u.test(rangeText) ? normalizeWebUrl(rangeText) : undefined;
  return url ? { start, end, runType: { kind: 'url', url } } : undefined;
}

/** Detects URLs, hashtags and mentions in a range without entities, as in a manually constructed message. */
export function detectMarks(text: string, start: number, end: number, textKind: 'prose' | 'code'): TextMark[] {
  const rangeText = text.slice(start, end);
  if (!/[#@]|[.:]\S/.test(rangeText)) return [];
  return listMatches(textKind === 'code' ? CODE_PATTERN : PROSE_PATTERN, rangeText).flatMap((match) => {
    const matchStart = start + match.index;
    return parseMark(text, matchStart, matchStart + getLengthWithoutTrailingPunctuation(match[0])) ?? [];
  });
}

/** A closing parenthesis belongs to a URL only if the URL contains the matching opening one. */
function getLengthWithoutTrailingPunctuation(matchText: string): number {
  let unmatchedCount = matchText.split(')').length - matchText.split('(').length;
  let length = matchText.length;
  for (; length > 0; length--) {
    const lastCharacter = matchText.charAt(length - 1);
    if (lastCharacter === ')' ? unmatchedCount-- <= 0 : !".,;:!?'…]".includes(lastCharacter)) break;
  }
  return length;
}
