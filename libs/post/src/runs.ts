import { BLOCK_ENTITY_TYPES, type EntityRange, toFormattingRanges } from './formatting.ts';
import type { FormattingRange, RunType, TextRun } from './post.ts';
import { alignToCodePoint, clipRanges, trimSegments } from './segments.ts';
import { detectMarks, parseMark, type TextMark } from './text-marks.ts';
import { normalizeWebUrl } from './web-url.ts';

/** The fields of a Telegram entity that parsing uses. Unknown types and out-of-range offsets are tolerated. */
export interface Entity {
  type: string;
  offset: number;
  length: number;
  url?: string;
  language?: string;
}

const SPOILER_MASK = '[spoiler]';
/** One or two custom emoji mean what their fallbacks mean. */
const MIN_EMOJI_RUN_COUNT = 3;
const PLAIN_TEXT = { kind: 'text' } as const;
/** Control characters other than a tab and a line feed, U+FEFF, U+FFFE and U+FFFF. */
const UNPRINTABLE = /[^\t\n -~\u00a0-\ufefe\uff00-\ufffd]/g;
const PRINTABLE_BMP_TEXT = /^[\n -~\u00a0-\ud7ff]*$/;
const QUOTE_TYPES = ['blockquote', 'expandable_blockquote'];
const STYLE_TYPES = ['spoiler', 'strikethrough', ...QUOTE_TYPES];
const BLOCK_TYPES = Object.values(BLOCK_ENTITY_TYPES);
const STRUCK_LINE = /\S(.*\S)?/g;
const INVISIBLE = /^[\s\p{Cc}\p{Default_Ignorable_Code_Point}\u2800]*$/u;

export const isInvisible = (text: string): boolean => INVISIBLE.test(text);

export const createTextRun = (text: string): TextRun => ({ kind: 'text', text });

/** Removes control characters and replaces lone surrogates, both of which a network may reject. */
export const removeUnprintable = (text: string): string =>
  PRINTABLE_BMP_TEXT.test(text) ? text : text.toWellFormed().replace(UNPRINTABLE, '');

/** Converts Telegram text and entities to trimmed runs. */
export function parseRuns(text: string, entities: readonly Entity[] = []): TextRun[] {
  const ranges = toEntityRanges(text, entities);
  const styleRanges = ranges.filter(({ type }) => STYLE_TYPES.includes(type));
  const formattingRanges = toFormattingRanges(ranges);
  const markRanges = ranges.filter(({ type }) => !BLOCK_TYPES.includes(type));
  const runs: TextRun[] = [];
  const appendRuns = (mark: TextMark): void => {
    for (const run of toRuns(text, mark, styleRanges, formattingRanges)) runs.push(run);
  };
  let offset = 0;
  for (const mark of collectMarks(text, markRanges)) {
    appendRuns({ start: offset, end: mark.start, runType: PLAIN_TEXT });
    appendRuns(mark);
    offset = mark.end;
  }
  appendRuns({ start: offset, end: text.length, runType: PLAIN_TEXT });
  return trimSegments(runs);
}

/** Replaces each spoiler, including its links and tags, with a fixed mask that does not reveal its length. */
export function maskSpoilers(runs: readonly TextRun[], mask = SPOILER_MASK): TextRun[] {
  return runs.flatMap((run, index) => {
    if (!run.spoiler) return run;
    return runs[index - 1]?.spoiler ? [] : { ...createTextRun(mask), ...(run.quoted && { quoted: true }) };
  });
}

/** Returns clamped ranges sorted by start. Of two nested ranges, the outer comes first. */
function toEntityRanges(text: string, entities: readonly Entity[]): EntityRange[] {
  const clamp = (offset: number): number =>
    alignToCodePoint(text, Math.min(Math.max(Math.trunc(offset), 0), text.length));
  return entities
    .map(({ type, offset, length, url, language }) => ({
      type,
      url,
      language,
      start: clamp(offset),
      end: clamp(offset + length),
    }))
    .filter(({ start, end }) => start < end)
    .sort((a, b) => a.start - b.start || b.end - a.end || Number(b.url !== undefined) - Number(a.url !== undefined));
}

/** Returns non-overlapping marks sorted by start. */
function collectMarks(text: string, ranges: EntityRange[]): TextMark[] {
  const marks: TextMark[] = [];
  const detectProseMarks = (start: number, end: number): TextMark[] =>
    detectMarks(text, start, end, 'prose').map((mark) =>
      ranges.length > 0 && needsEntity(text, mark) ? { ...mark, flags: { unmarked: true } } : mark,
    );
  let offset = 0;
  for (const range of ranges) {
    const entityMarks = range.start >= offset && parseEntityMarks(text, range);
    if (!entityMarks) continue;
    marks.push(...detectProseMarks(offset, range.start), ...entityMarks);
    offset = range.end;
  }
  return marks.concat(detectProseMarks(offset, text.length));
}

/** Telegram marks every mention and bare domain that it links. A URL with a scheme is a link on every network. */
const needsEntity = (text: string, { runType, start, end }: TextMark): boolean =>
  runType.kind === 'mention' || (runType.kind === 'url' && !/^https?:/i.test(text.slice(start, end)));

/** Returns undefined for an entity that does not determine a run type, such as `bold`. */
function parseEntityMarks(text: string, { type, start, end, url = '' }: EntityRange): TextMark[] | undefined {
  switch (type) {
    case 'url':
    case 'hashtag':
    case 'mention': {
      const mark = parseMark(text, start, end);
      return mark && [mark];
    }
    case 'text_link': {
      const normalizedUrl = normalizeWebUrl(url);
      return normalizedUrl ? [createLinkMark(text.slice(start, end), normalizedUrl, start, end)] : undefined;
    }
    case 'cashtag':
      return [{ start, end, runType: PLAIN_TEXT, text: text.slice(start, end).replace(/^(\$[A-Z]+)@\w+$/, '$1') }];
    case 'code':
    case 'pre':
      return detectMarks(text, start, end, 'code');
    default:
      return undefined;
  }
}

function createLinkMark(label: string, url: string, start: number, end: number): TextMark {
  if (!/\s/.test(label) && normalizeWebUrl(label)?.replace(/\/$/, '') === url.replace(/\/$/, '')) {
    return { start, end, runType: { kind: 'url', url } };
  }
  // Authors attach a link to an invisible character to get its preview. The placeholder is a hash input.
  const placeholder = isInvisible(label) && { text: '🔗 ', flags: { invisibleLabel: label } };
  return { start, end, runType: { kind: 'link', url }, ...placeholder };
}

/**
 * Splits text and link labels at the boundaries of `styleRanges`. A URL, tag or mention that overlaps a spoiler is
 * hidden entirely. Strikethrough text is wrapped in tildes, because as plain text it would state what the author
 * retracted.
 */
function toRuns(
  text: string,
  mark: TextMark,
  styleRanges: EntityRange[],
  formattingRanges: FormattingRange[],
): TextRun[] {
  const overlapping = styleRanges.filter(({ start, end }) => start < mark.end && end > mark.start);
  const isSplittable = mark.text === undefined && (mark.runType.kind === 'text' || mark.runType.kind === 'link');
  const runs: TextRun[] = [];
  const ends = isSplittable && overlapping.length > 0 ? listPieceEnds(mark, overlapping) : [mark.end];
  let previousEnd = mark.start;
  for (const end of ends) {
    const start = previousEnd;
    previousEnd = end;
    const runText = removeUnprintable(mark.text ?? text.slice(start, end));
    if (!runText) continue;
    const run = Object.assign(createRun(mark.runType, runText), mark.flags);
    const types = overlapping.filter((range) => range.start < end && range.end > start).map(({ type }) => type);
    if (types.includes('spoiler')) run.spoiler = true;
    if (types.some((type) => QUOTE_TYPES.includes(type))) run.quoted = true;
    const ranges = clipRanges(formattingRanges, start, end);
    if (ranges.length > 0) {
      const toRunOffset = (offset: number): number => removeUnprintable(text.slice(start, start + offset)).length;
      run.formattingRanges = ranges.map((range) =>
        isSplittable
          ? { ...range, start: toRunOffset(range.start), end: toRunOffset(range.end) }
          : { ...range, start: 0, end: run.text.length },
      );
    }
    runs.push(isSplittable && types.includes('strikethrough') ? addTildes(run) : run);
  }
  return runs;
}

const createRun = (runType: RunType, text: string): TextRun =>
  'url' in runType ? { kind: runType.kind, url: runType.url, text } : { kind: runType.kind, text };

/** Returns the ends of the pieces into which the boundaries of `ranges` divide `mark`, in order. */
function listPieceEnds(mark: TextMark, ranges: EntityRange[]): number[] {
  const boundaries = ranges.flatMap(({ start, end }) => [start, end]);
  const innerBoundaries = new Set(boundaries.filter((boundary) => boundary > mark.start && boundary < mark.end));
  return [...innerBoundaries, mark.end].sort((a, b) => a - b);
}

/** Wraps each line of `run` in tildes. Each strikethrough range of the result is one such line, with its tildes. */
function addTildes({ text, formattingRanges = [], ...run }: TextRun): TextRun {
  const lines = Array.from(text.matchAll(STRUCK_LINE), ({ index, 0: line }) => [index, index + line.length] as const);
  const tildeOffsets = lines.flat();
  const shiftOffset = (offset: number): number => offset + tildeOffsets.filter((other) => other < offset).length;
  const otherRanges = formattingRanges
    .filter(({ style }) => style !== 'strikethrough')
    .map((range) => ({ ...range, start: shiftOffset(range.start), end: shiftOffset(range.end) }));
  const struckRanges = lines.map(
    ([start, end]): FormattingRange => ({
      style: 'strikethrough',
      start: shiftOffset(start),
      end: shiftOffset(end) + 1,
    }),
  );
  return { ...run, text: text.replace(STRUCK_LINE, '~$&~'), formattingRanges: [...otherRanges, ...struckRanges] };
}

/** Returns the fallback text of each run of at least `MIN_EMOJI_RUN_COUNT` adjacent custom emoji. */
export function findCustomEmojiRuns(text: string, entities: readonly Entity[] = []): string[] {
  const groups: { start: number; end: number; count: number }[] = [];
  for (const { start, end } of toEntityRanges(
    text,
    entities.filter(({ type }) => type === 'custom_emoji'),
  )) {
    const last = groups.at(-1);
    if (last?.end === start) Object.assign(last, { end, count: last.count + 1 });
    else groups.push({ start, end, count: 1 });
  }
  return groups.filter(({ count }) => count >= MIN_EMOJI_RUN_COUNT).map(({ start, end }) => text.slice(start, end));
}
