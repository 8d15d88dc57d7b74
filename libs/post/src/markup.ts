import type { Format, MarkupSpan } from './format.ts';
import type { TextRun } from './post.ts';
import type { Span } from './span.ts';

/** The length that a part needs besides a URL, for the link's syntax and some of its words. */
const MIN_LABEL_CAPACITY = 100;

/** Converts a run for a network with markup. A URL that no part can hold becomes text, which can be divided. */
export function renderMarkupRun(run: TextRun, { maxLength }: Format): Span {
  if (!('url' in run)) return { text: run.text, atomic: run.kind === 'tag' };
  if (run.url.length > maxLength - MIN_LABEL_CAPACITY) {
    return { text: run.kind === 'url' ? run.url : `${run.text} (${run.url})` };
  }
  const isCode = run.formatting?.code ?? run.formatting?.pre;
  const text = run.kind === 'url' && !isCode ? run.url : run.text;
  return { text, atomic: true, feature: { kind: 'link', url: run.url } };
}

/** Returns `span`, which was rendered from `run`, with the attributes that markup expresses. */
export function addMarkupAttributes(span: Span, run: TextRun, previewUrl: string | undefined): Span {
  const url = span.feature?.kind === 'link' ? span.feature.url : undefined;
  const link = url === undefined ? undefined : { url, hasPreview: url === previewUrl && !run.spoiler };
  const { formatting, spoiler, quoted } = run;
  return { ...span, attributes: { ...formatting, spoiler, quoted, link } };
}

export const toMarkupSpan = ({ text, attributes }: Span): MarkupSpan => ({ text, ...attributes });
