import type { Style } from '@tgmirror/config';
import type { Format } from './format.ts';
import { addMarkupAttributes, renderMarkupRun } from './markup.ts';
import type { TextRun } from './post.ts';
import type { Span } from './span.ts';
import { addDefaultScheme, shortenUrlLabel } from './web-url.ts';

interface SpanOptions {
  mentions: Style['mentions'];
  /** Renders as version 0.1.0 did. */
  isLegacy?: boolean;
  previewUrl?: string;
}

/** The text that may be adjacent to an inline URL or handle without a network parsing it as a continuation. */
interface Boundaries {
  preceding: RegExp;
  following: RegExp;
}

type BoundedSpan = Span & { boundaries?: Boundaries };

const MAX_TAG_LENGTH = 64;
const URL_BOUNDARIES: Boundaries = { preceding: /[\s(["'«“]/, following: /^[.,;:!?)\]"']*(?:\s|$)/ };
const TERMINATED_URL_BOUNDARIES: Boundaries = {
  preceding: /[\s(["'«“（「：，]/,
  following: /^[.,;:!?)\]"']*(?:[\s»”’…،؛؟。、，；：！？）」』】》]|$)/,
};
const HANDLE_BOUNDARIES: Boundaries = { preceding: /[^\p{L}\p{N}_/=@]/u, following: /^(?![.-]*[\p{L}\p{N}_@])/u };
/** X ends a URL at any other character, so such characters must be percent-encoded. */
const AUTOLINKABLE_URL = /^[\w\-.~:/?#@!$&'()*+,;=%À-ÖØ-öø-ɏ\p{Script=Cyrillic}]+$/u;
/** Mastodon finds mentions even inside a URL, except after a word, a slash or an equals sign. */
const MENTION_IN_URL = /(?<![\w/=])@|＠/g;

export const isUrlSpan = ({ atomic, feature, text }: Span): boolean =>
  atomic === true && !feature && /^\(?https?:/i.test(text);

/** Converts `runs`, whose spoilers are already masked if necessary, to spans according to `format`. */
export function renderSpans(
  runs: readonly TextRun[],
  format: Format,
  { mentions, isLegacy = false, previewUrl }: SpanOptions,
): Span[] {
  if (format.renderMarkup) {
    return runs.flatMap((run) => {
      if (!run.text) return [];
      const span =
        run.kind === 'mention' ? renderMention(run.text.slice(1), format, mentions) : renderMarkupRun(run, format);
      return addMarkupAttributes(span, run, previewUrl);
    });
  }
  const boundedSpans: BoundedSpan[] = [];
  for (const [index, run] of runs.entries()) {
    if (run.kind === 'text') boundedSpans.push({ text: run.text });
    else if (run.kind === 'mention') boundedSpans.push(renderMention(run.text.slice(1), format, mentions));
    else if (format.links === 'facets') boundedSpans.push(...renderFacetRun(run, isLegacy));
    else boundedSpans.push(...renderInlineRun(run, runs[index + 1]));
  }
  return separateAndMergeSpans(isLegacy ? boundedSpans : boundedSpans.map((span) => relaxBoundaries(span, format)));
}

/** Punctuation outside ASCII ends a URL. On Mastodon, only a closing parenthesis does, and not after a query. */
function relaxBoundaries(span: BoundedSpan, { strictAutolinking }: Format): BoundedSpan {
  const isTerminated = span.boundaries === URL_BOUNDARIES && (!strictAutolinking || /^\([^?]*$/.test(span.text));
  return isTerminated ? { ...span, boundaries: TERMINATED_URL_BOUNDARIES } : span;
}

function renderFacetRun(run: TextRun, isLegacy: boolean): Span[] {
  if (run.kind === 'url') return [createLinkSpan(shortenUrlLabel(run.text, isLegacy), run.url)];
  if (run.kind === 'link') return renderTrimmedLabel(run.text, (label) => [createLinkSpan(label, run.url)]);
  const tag = run.text.slice(1);
  const feature =
    tag.length <= MAX_TAG_LENGTH || [...tag].length <= MAX_TAG_LENGTH ? ({ kind: 'tag', tag } as const) : undefined;
  return [{ text: run.text, atomic: true, feature }];
}

function renderInlineRun(run: TextRun, next: TextRun | undefined): BoundedSpan[] {
  if (run.kind === 'url')
    return [createInlineUrlSpan(AUTOLINKABLE_URL.test(run.text) ? addDefaultScheme(run.text) : run.url)];
  if (run.kind !== 'link') return [{ text: run.text, atomic: true }];
  // Formatting or a spoiler can split one link into several runs. The URL is appended to the last one.
  if (next?.kind === 'link' && next.url === run.url) return [{ text: run.text }];
  const urlSpan: BoundedSpan = {
    text: `(${createInlineUrlSpan(run.url).text})`,
    atomic: true,
    boundaries: URL_BOUNDARIES,
  };
  return renderTrimmedLabel(run.text, (label) => [
    { text: `${label} ` },
    { ...urlSpan, labelLength: label.length + 1 },
  ]);
}

function renderMention(name: string, format: Format, mentions: Style['mentions'] = {}): BoundedSpan {
  const hasFacets = format.links === 'facets';
  const mapping = Object.entries(mentions).find(([key]) => stripAtSign(key).toLowerCase() === name.toLowerCase());
  const handle = stripAtSign(mapping?.[1][format.provider] ?? '');
  if (handle && hasFacets) return { text: `@${handle}`, atomic: true, feature: { kind: 'mention', handle } };
  if (handle) return { text: `@${handle}`, atomic: true, boundaries: HANDLE_BOUNDARIES };
  if (format.mentions === 'inert') return { text: `@${name}` };
  const url = `https://t.me/${name}`;
  return hasFacets ? createLinkSpan(`@${name}`, url) : createInlineUrlSpan(url);
}

const stripAtSign = (name: string): string => name.trim().replace(/^@/, '');

const createLinkSpan = (text: string, url: string): Span => ({ text, atomic: true, feature: { kind: 'link', url } });

function createInlineUrlSpan(url: string): BoundedSpan {
  const text = /[@＠]/.test(url) ? url.replace(MENTION_IN_URL, encodeURIComponent) : url;
  return { text, atomic: true, boundaries: URL_BOUNDARIES };
}

/** Applies `render` to the trimmed `label`, and keeps its leading and trailing whitespace as plain text. */
function renderTrimmedLabel(label: string, render: (trimmedLabel: string) => BoundedSpan[]): BoundedSpan[] {
  const trimmedLabel = label.trim();
  const start = label.indexOf(trimmedLabel);
  return [{ text: label.slice(0, start) }, ...render(trimmedLabel), { text: label.slice(start + trimmedLabel.length) }];
}

/** Inserts the spaces that `boundaries` require, and merges adjacent plain-text spans. */
function separateAndMergeSpans(boundedSpans: BoundedSpan[]): Span[] {
  const spans: Span[] = [];
  const appendSpan = (span: Span): void => {
    const last = spans.at(-1);
    if (last && !last.atomic && !span.atomic) last.text += span.text;
    else spans.push(span);
  };
  const nonEmptySpans = boundedSpans.filter((span) => span.text);
  for (const [index, span] of nonEmptySpans.entries()) {
    const { boundaries } = span;
    const previousCharacter = spans.at(-1)?.text.at(-1);
    if (boundaries && previousCharacter && !boundaries.preceding.test(previousCharacter)) appendSpan({ text: ' ' });
    appendSpan(span);
    if (boundaries && !boundaries.following.test(getLookaheadText(nonEmptySpans, index + 1))) appendSpan({ text: ' ' });
  }
  return spans;
}

/** Returns the text of the two spans from `index`, which is enough to test `Boundaries.following`. */
const getLookaheadText = (boundedSpans: BoundedSpan[], index: number): string =>
  (boundedSpans[index]?.text ?? '') + (boundedSpans[index + 1]?.text ?? '');
