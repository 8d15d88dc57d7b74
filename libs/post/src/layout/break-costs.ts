import { lazy } from '@tgmirror/base';
/** The cost of ending a part at each kind of position. One more part costs 100. */
export const BREAK_COSTS = {
  paragraph: 0,
  line: 15,
  sentence: 30,
  /** A line without closing punctuation after a blank line, which probably introduces the next one. */
  heading: 150,
  /** Also between a line and what belongs to it: its bullet, its speaker, its citation or its hashtags. */
  clause: 250,
  word: 380,
  /** A word of one or two letters is usually a preposition or an article. */
  shortWord: 410,
  /** A word boundary in a script without spaces. */
  unspacedWord: 430,
  /** After a lead-in, an abbreviation, a list number or an opening mark, or before a closing mark. */
  misleading: 900,
  grapheme: 2000,
} as const;

/** Enough code units on each side of a break to classify it. */
const CONTEXT_LENGTH = 16;
const MAX_HEADING_LENGTH = 90;

/** Matches at most breaks, and needs no slice of the text. */
const BETWEEN_LONG_WORDS = /(?<=[\p{L}\p{N}]{3}) [\p{L}\p{N}]/uy;
const LEAD_IN = /(?:[:：]|[👇⬇⤵])[\s\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Variation_Selector}\u200f]*$/u;
const SENTENCE_END =
  /[\p{Sentence_Terminal}…](?:\s?[»\p{Extended_Pictographic}]|["'“”’\p{Pe}\p{Emoji_Modifier}\p{Variation_Selector}])*$/u;
const CLAUSE_END = /[,;،؛，；、—–]$/;
const OPENING_MARK = /(?:[«p{Ps}№§]|(?:^|\s)["“])$/;
const CLOSING_MARK = /^(?:[»”\p{Pe},;:!?%،؛؟，。、；：！？]|\.(?![.\p{L}]))/u;
/** A number, a letter or a bullet at the start of a line. */
const LIST_MARKER =
  /(?:^|\n)[ \t]*(?:\p{Nd}{1,3}(?:\.\p{Nd}{1,2})*[.)]?|\p{L}[.)]|[^\p{L}\p{N}\s]{1,4}|\d\ufe0f?\u20e3)$/u;
const INLINE_LIST_NUMBER = /(?:[:;.]\s\d{1,2}[.)]|\s\d{1,2}\))$/;
const COMMON_ABBREVIATIONS = [
  'mrs?|ms|dr|prof|st|mt|jr|sr|gen|gov|sen|rep|rev|col|lt|capt|vs|inc|ltd|co|corp|fig|approx|vol',
  'sra|dra|av|nr|bzw|ca|vgl|mme|sig|dott|jl',
  'ул|пр|просп|пер|пл|им|ім|вул|обл|пос|дер|оз|ст|гг|проф|акад|св|тов|см|напр|англ|лат|ок|гр|доц|ген|мкр',
].join('|');
/** A known abbreviation, or a single letter as in an initial, "e.g." or "т. е.". */
const ABBREVIATION = new RegExp(
  String.raw`(?<![\p{L}\p{M}\p{N}'’\u200c])(?:${COMMON_ABBREVIATIONS}|[\p{Script=Latin}\p{Script=Cyrillic}])\.$`,
  'iu',
);
const SHORT_WORD_WITH_PERIOD = /(?<!\p{L})\p{L}{1,4}\.$/u;
/** Matches at the start of a line that is in brackets, such as a citation, or has only hashtags. */
const DEPENDENT_LINE =
  /(?:\p{Ps}[^\p{Ps}\p{Pe}\n]*\p{Pe}\.?|(?:[^\p{L}\p{N}\n#]{0,6}#[\p{L}\p{N}\p{M}_]+(?![\p{L}\p{N}\p{M}_]))+)[^\S\n]*$/muy;
/** Matches at the start of a line that continues a sentence after a dash, as the speaker of a quotation does. */
const DASHED_CONTINUATION = /[—–] \p{Ll}/uy;
/** Lazy, because V8 takes 30 ms to parse `RGI_Emoji`, which every command would spend at its start. */
const getLoneBulletPattern = lazy(() => /^\s*\p{RGI_Emoji}$/v);

function matchesAt(stickyPattern: RegExp, text: string, offset: number): boolean {
  stickyPattern.lastIndex = offset;
  return stickyPattern.test(text);
}

/** Returns the cost of ending a part at `end` and starting the next at `start`. Only white space lies between them. */
export function getBreakCost(text: string, end: number, start: number): number {
  if (matchesAt(BETWEEN_LONG_WORDS, text, end)) return BREAK_COSTS.word;
  const before = text.slice(Math.max(0, end - CONTEXT_LENGTH), end);
  const after = text.slice(start, start + 2);
  const gap = text.slice(end, start);
  if (gap === ' ' && /\p{L}$/u.test(before) && /^[\p{L}\p{N}]/u.test(after)) return BREAK_COSTS.shortWord;
  if (LEAD_IN.test(before) || OPENING_MARK.test(before) || CLOSING_MARK.test(after)) return BREAK_COSTS.misleading;
  if (/[—–-]$/.test(before) && text.startsWith('http', start)) return BREAK_COSTS.misleading;
  return gap.includes('\n') ? getLineBreakCost(text, end, before, gap) : getInlineBreakCost(before, after);
}

function getLineBreakCost(text: string, end: number, before: string, gap: string): number {
  if (/(?:^|\n)\p{Nd}{1,3}[.)]$/u.test(before)) return BREAK_COSTS.misleading;
  if (/[,،，]$/.test(before)) return BREAK_COSTS.clause;
  const isParagraphEnd = gap.indexOf('\n') !== gap.lastIndexOf('\n');
  const lineStart = text.lastIndexOf('\n', end - 1) + 1;
  const startsParagraph = lineStart === 0 || text.charAt(lineStart - 2) === '\n';
  const isUnpunctuated = !SENTENCE_END.test(before);
  const line = text.slice(lineStart, end);
  const nextLineStart = end + gap.length;
  // In a list, every item starts with a dash.
  const isContinued = isUnpunctuated && !/^\s*[—–]/.test(line) && matchesAt(DASHED_CONTINUATION, text, nextLineStart);
  const isBullet = !isParagraphEnd && getLoneBulletPattern().test(line);
  if (isContinued || isBullet || matchesAt(DEPENDENT_LINE, text, nextLineStart)) return BREAK_COSTS.clause;
  if (isUnpunctuated && startsParagraph && line.length <= MAX_HEADING_LENGTH) return BREAK_COSTS.heading;
  if (isParagraphEnd) return BREAK_COSTS.paragraph;
  return isUnpunctuated ? BREAK_COSTS.sentence : BREAK_COSTS.line;
}

function getInlineBreakCost(before: string, after: string): number {
  if (LIST_MARKER.test(before) || INLINE_LIST_NUMBER.test(before) || ABBREVIATION.test(before))
    return BREAK_COSTS.misleading;
  if (/^[—–-]/.test(after)) return BREAK_COSTS.shortWord;
  if (!SENTENCE_END.test(before)) return CLAUSE_END.test(before) ? BREAK_COSTS.clause : BREAK_COSTS.word;
  if (/^[\p{Ll}\p{Nd}(]/u.test(after) && SHORT_WORD_WITH_PERIOD.test(before)) return BREAK_COSTS.shortWord;
  const isAmbiguous = /^\p{Ll}/u.test(after) || /(?<![\d.,:])\d{1,2}\.$/.test(before);
  return isAmbiguous ? BREAK_COSTS.clause : BREAK_COSTS.sentence;
}
