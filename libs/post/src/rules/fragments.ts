import { isDeepStrictEqual } from 'node:util';
import type { TextRun } from '../post.ts';
import { createTextRun } from '../runs.ts';
import { getSegmentText, sliceSegments } from '../segments.ts';
import { detectMarks, parseMark } from '../text-marks.ts';

/** A part of a text that is being rewritten. */
export interface Fragment extends Pick<TextRun, 'text' | 'spoiler' | 'quoted' | 'formatting'> {
  /** The run that the text belongs to. Absent for new text outside any run. */
  source?: TextRun;
}

/** Assembles a rewritten text. It is trimmed, and a removal leaves neither a double space nor an extra blank line. */
export class FragmentWriter {
  readonly #fragments: Fragment[] = [];
  /** The white space after `#fragments`, which is written only if more text follows. */
  #gap: Fragment[] = [];
  #followsRemoval = false;

  append(fragments: Fragment[]): void {
    const text = getSegmentText(fragments);
    const start = text.length - text.trimStart().length;
    const end = text.trimEnd().length;
    const leading = sliceSegments(fragments, 0, start);
    if (!this.#followsRemoval) this.#gap.push(...leading);
    else if (rankGap(leading) > rankGap(this.#gap)) this.#gap = leading;
    if (start >= end) return;
    if (this.#fragments.length > 0) this.#fragments.push(...this.#gap);
    this.#fragments.push(...sliceSegments(fragments, start, end));
    this.#gap = sliceSegments(fragments, end);
    this.#followsRemoval = false;
  }

  /** Of the white space on the two sides of this position, only the stronger separator is kept. */
  markRemoval(): void {
    this.#followsRemoval = true;
  }

  toRuns(): TextRun[] {
    const merged: Fragment[] = [];
    for (const fragment of this.#fragments) {
      const last = merged.at(-1);
      const isSameStyle =
        last &&
        last.spoiler === fragment.spoiler &&
        last.quoted === fragment.quoted &&
        isDeepStrictEqual(last.formatting, fragment.formatting);
      if (isSameStyle && last.source === fragment.source) last.text += fragment.text;
      else merged.push({ ...fragment });
    }
    return merged.flatMap((fragment) => {
      const { spoiler, quoted, formatting } = fragment;
      return convertFragment(fragment).map((run) => ({ ...run, spoiler, quoted, formatting }));
    });
  }
}

/** More line breaks rank higher, and any white space ranks above none. */
const rankGap = (gap: Fragment[]): number => (gap.length === 0 ? 0 : getSegmentText(gap).split('\n').length);

/** A link keeps its URL while it has a label. New text, and a changed URL, hashtag or mention, are parsed again. */
function convertFragment({ text, source }: Fragment): TextRun[] {
  if (text === source?.text) return [source];
  if (source?.kind === 'text' || text.trim() === '') return [createTextRun(text)];
  if (source?.kind === 'link') return [{ ...source, text }];
  const wholeMark = source && parseMark(text, 0, text.length);
  const runs: TextRun[] = [];
  let offset = 0;
  for (const mark of wholeMark ? [wholeMark] : detectMarks(text, 0, text.length, 'prose')) {
    runs.push(createTextRun(text.slice(offset, mark.start)));
    runs.push({ ...mark.runType, text: mark.text ?? text.slice(mark.start, mark.end) });
    offset = mark.end;
  }
  return [...runs, createTextRun(text.slice(offset))].filter((run) => run.text !== '');
}
