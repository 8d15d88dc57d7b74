import type { Format } from '../format.ts';
import { createUrlRun } from '../header-footer.ts';
import { type LinkPlacement, listFootnotes, placeLinks } from '../hidden-links.ts';
import type { TextRun } from '../post.ts';
import { createTextRun } from '../runs.ts';
import { joinSegments, removeRanges, sliceSegments, trimSegments } from '../segments.ts';
import type { Span } from '../span.ts';
import { BLANK_LINE } from '../thread.ts';
import type { Arrangement } from './plan-thread.ts';
import { findTrailer } from './trailer.ts';

/** The sections of a post's text, in order. Each may be empty. */
export interface Sections {
  header: TextRun[];
  body: TextRun[];
  /** The URL of a link preview that the body does not link to. */
  previewLink: TextRun[];
  footer: TextRun[];
  /** Names what is omitted. */
  note: Span[];
  /** Whether `note` belongs in the first part of a thread. */
  isNoteFirst: boolean;
}

export interface SpanRenderer {
  format: Format;
  toSpans(runs: TextRun[]): Span[];
}

const LINE_BREAK: Span = { text: '\n' };

export const joinSections = (...sections: Span[][]): Span[] => joinSegments(sections, BLANK_LINE);

const markAuxiliary = (spans: Span[]): Span[] => spans.map((span) => ({ ...span, auxiliary: true }));

/** Renders `words: URL`, which is never split between parts. */
export function renderLabeledUrl(label: string, url: string, { toSpans }: SpanRenderer): Span[] {
  const spans = toSpans([createTextRun(`${label}: `), createUrlRun(url)]);
  return spans.map((span) => (span.atomic ? { ...span, labelLength: label.length + 2 } : span));
}

/** Returns the text as a single part. */
export function arrangeWhole(sections: Sections, placement: LinkPlacement, renderer: SpanRenderer): Span[] {
  const { header, body, previewLink, footer, note } = sections;
  const { toSpans, format } = renderer;
  const footnotes = renderFootnotes(body, placement, renderer);
  const text = toSpans(placeLinks(body, placement, format));
  return joinSections(toSpans(header), text, footnotes, toSpans(previewLink), toSpans(footer), note);
}

/** Returns the text for a thread: with its trailing hashtags in place and, if it has any, in the first part. */
export function listArrangements(sections: Sections, placement: LinkPlacement, renderer: SpanRenderer): Arrangement[] {
  const { header, body, previewLink, footer, note, isNoteFirst } = sections;
  const { toSpans, format } = renderer;
  const { start, tags } = findTrailer(body);
  const runs = placeLinks(body, placement, format);
  const content = toSpans(sliceSegments(runs, 0, start));
  const ending = joinSections(toSpans(previewLink), toSpans(footer), isNoteFirst ? [] : note);
  const footnoteSpans = renderFootnotes(body, placement, renderer);
  const footnotes = placement === 'footnote' || undefined;
  const arrange = (bodyRuns: TextRun[], movedTags: Span[]): Arrangement => ({
    spans: joinSections(
      markAuxiliary(toSpans(header)),
      [...content, ...markAuxiliary(toSpans(sliceSegments(bodyRuns, start)))],
      footnoteSpans,
      markAuxiliary(ending),
    ),
    firstPartSuffix: joinSections(movedTags, isNoteFirst ? note : []),
    tagsFirst: movedTags.length > 0 || undefined,
    footnotes,
  });
  if (!tags || format.inertHashtags) return [arrange(runs, [])];
  const tagSpans = toSpans(trimSegments(sliceSegments(runs, tags.start, tags.end)));
  return [arrange(runs, []), arrange(removeRanges(runs, [tags]), tagSpans)];
}

function renderFootnotes(body: TextRun[], placement: LinkPlacement, renderer: SpanRenderer): Span[] {
  if (placement !== 'footnote') return [];
  const lines = listFootnotes(body).map(({ label, url }) => renderLabeledUrl(label, url, renderer));
  return joinSegments(lines, LINE_BREAK);
}
