import type { FormattingRange, TextFormatting, TextRun } from './post.ts';

/** A range of a message's text, with the fields of the entity that covers it. */
export interface EntityRange {
  type: string;
  start: number;
  end: number;
  url?: string;
  language?: string;
}

/** Entity types for the blocks of a rich message. Unlike Telegram's own, they affect nothing but formatting. */
export const BLOCK_ENTITY_TYPES: Partial<Record<string, string>> = { heading: 'heading_block', pre: 'pre_block' };

const STYLE_BY_ENTITY_TYPE = new Map<string, FormattingRange['style']>([
  ['bold', 'bold'],
  ['italic', 'italic'],
  ['underline', 'underline'],
  ['strikethrough', 'strikethrough'],
  ['code', 'code'],
  ['pre', 'pre'],
  ['heading_block', 'bold'],
  ['pre_block', 'pre'],
]);

/** Returns the formatting that `entityRanges` describe, in the same order and with the same offsets. */
export function toFormattingRanges(entityRanges: readonly EntityRange[]): FormattingRange[] {
  const ranges: FormattingRange[] = [];
  for (const { type, start, end, language } of entityRanges) {
    const style = STYLE_BY_ENTITY_TYPE.get(type);
    if (style) ranges.push(language ? { style, start, end, language } : { style, start, end });
  }
  return ranges;
}

/**
 * Splits each run at the boundaries of its `formattingRanges`, and sets `formatting` on the pieces. Removes the tildes
 * that stand for strikethrough on a network without it, unless `keepsTildes` is set.
 */
export function applyFormatting(runs: readonly TextRun[], { keepsTildes = false } = {}): TextRun[] {
  return runs.flatMap(({ formattingRanges, ...run }): TextRun[] => {
    if (!formattingRanges) return [run];
    const ranges = keepsTildes ? formattingRanges.filter(({ style }) => style !== 'strikethrough') : formattingRanges;
    const tildeOffsets = new Set(
      ranges.flatMap(({ style, start, end }) =>
        style === 'strikethrough' && run.text[start] === '~' && run.text[end - 1] === '~' ? [start, end - 1] : [],
      ),
    );
    const boundaries = [
      ...ranges.flatMap(({ start, end }) => [start, end]),
      ...tildeOffsets.values().flatMap((offset) => [offset, offset + 1]),
    ];
    const offsets = [...new Set([0, run.text.length, ...boundaries])].sort((a, b) => a - b);
    return offsets.slice(0, -1).flatMap((start, index) => {
      if (tildeOffsets.has(start)) return [];
      const formatting = toFormatting(ranges.filter((range) => range.start <= start && start < range.end));
      return { ...run, text: run.text.slice(start, offsets[index + 1]), formatting };
    });
  });
}

function toFormatting(ranges: FormattingRange[]): TextFormatting | undefined {
  if (ranges.length === 0) return undefined;
  return Object.fromEntries(ranges.map(({ style, language }) => [style, style === 'pre' ? { language } : true]));
}

/** Returns the styles that all of `segments` have. */
export function getSharedFormatting(segments: readonly Pick<TextRun, 'formatting'>[]): TextFormatting | undefined {
  const sharedEntries = Object.entries(segments[0]?.formatting ?? {}).filter(([style]) =>
    segments.every(({ formatting = {} }) => style in formatting),
  );
  return sharedEntries.length > 0 ? Object.fromEntries(sharedEntries) : undefined;
}
