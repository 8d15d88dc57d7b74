import type { Style } from '@tgmirror/config';
import type { Format } from './format.ts';
import { truncateText } from './graphemes.ts';
import type { TextRun } from './post.ts';
import { getSegmentText } from './segments.ts';
import { groupAdjacent, toTextRun } from './visible-body.ts';

/** Where the URL of linked words goes: beside them, in a line after the text, or nowhere. */
export type LinkPlacement = Exclude<NonNullable<Style['hidden_links']>, 'auto'>;

export interface Footnote {
  label: string;
  url: string;
}

const MAX_INLINE_URL_COUNT = 2;
const MAX_LABEL_LENGTH = 60;
/** Letters of the scripts that put spaces between words. */
const WORD_REST = /^[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Arabic}\p{M}\p{N}\u200c]+/u;

const hasWords = (text: string): boolean => /[\p{L}\p{N}]/u.test(text);

const isSameLink = (a: TextRun | undefined, b: TextRun | undefined): boolean =>
  a?.kind === 'link' && b?.kind === 'link' && a.url === b.url;

/** Returns the placements that `hidden_links` allows for `body`, the preferred one first. */
export function listLinkPlacements(body: TextRun[], format: Format, { hidden_links = 'auto' }: Style): LinkPlacement[] {
  if (hidden_links === 'text') return ['text'];
  if (format.links === 'facets') return ['inline'];
  if (hidden_links !== 'auto') return [hidden_links];
  const urlCount = listFootnotes(body).length;
  // A linked emoji has no words to stay beside, and its URL would open the post.
  const startsWithLinkedSymbol = body[0]?.kind === 'link' && !isSameLink(body[0], body[1]) && !hasWords(body[0].text);
  if (urlCount > MAX_INLINE_URL_COUNT || (startsWithLinkedSymbol && body.length > 1)) return ['footnote'];
  const hasSeveralUrls = urlCount > 1 || (urlCount === 1 && body.some((run) => run.kind === 'url'));
  return hasSeveralUrls && format.chargesForUrls ? ['inline', 'footnote'] : ['inline'];
}

/** Returns one footnote for each URL that `body` links to but does not display. */
export function listFootnotes(body: TextRun[]): Footnote[] {
  if (!body.some((run) => run.kind === 'link')) return [];
  const listedUrls = new Set(body.flatMap((run) => (run.kind === 'url' ? run.url : [])));
  return groupAdjacent(body, isSameLink).flatMap((group) => {
    const [first] = group;
    if (first?.kind !== 'link' || listedUrls.has(first.url)) return [];
    listedUrls.add(first.url);
    return { label: toFootnoteLabel(getSegmentText(group)), url: first.url };
  });
}

function toFootnoteLabel(words: string): string {
  const line = removeUnpairedBrackets(words).replace(/\s+/g, ' ').trim();
  const label = line.replace(/[ .,:;—–：，。]{1,4}$/, '') || line;
  return label.length > MAX_LABEL_LENGTH ? truncateText(label, MAX_LABEL_LENGTH).replace(/[,:;،]? \S*…$/, '…') : label;
}

/** A link may cover only one bracket of a pair, as the two links in "Sources[1; 2]" do. */
function removeUnpairedBrackets(words: string): string {
  const isPaired = /\p{Ps}/u.test(words) === /\p{Pe}/u.test(words);
  return isPaired || !hasWords(words) ? words : words.replace(/(?!„)[\p{Ps}\p{Pe}]/gu, ' ');
}

/** Joins the pieces of a link that formatting has split, so that its URL appears once. */
export function joinSplitLinks(body: TextRun[]): TextRun[] {
  return body.map((run, index) => {
    const previous = body[index - 1];
    const isGap = run.kind === 'text' && /^ +$/.test(run.text) && isSameLink(previous, body[index + 1]);
    return previous && isGap ? { ...previous, text: run.text } : run;
  });
}

/** Removes the hidden links whose URLs `placement` does not put beside their words. */
export function placeLinks(body: TextRun[], placement: LinkPlacement, format: Format): TextRun[] {
  if (placement !== 'inline') return body.map((run) => (run.kind === 'link' ? toTextRun(run) : run));
  if (format.links === 'facets' || !body.some((run) => run.kind === 'link')) return body;
  // A URL is shown only at its first link.
  const shownUrls = new Set<string>();
  const runs = body.map((run, index) => {
    if (run.kind === 'link' && shownUrls.has(run.url)) return toTextRun(run);
    if ('url' in run && !isSameLink(run, body[index + 1])) shownUrls.add(run.url);
    return run;
  });
  return runs.flatMap((run, index) => extendLinkOverWord(runs[index - 1], run));
}

/** If `previous` is a link that ends inside a word, links the rest of the word too, so that the URL follows it. */
function extendLinkOverWord(previous: TextRun | undefined, run: TextRun): TextRun[] {
  const mayContinue =
    previous?.kind === 'link' && run.kind === 'text' && /[\p{L}\p{N}]$/u.test(previous.text.slice(-2));
  const rest = mayContinue && WORD_REST.exec(run.text)?.[0];
  return rest
    ? [
        { ...previous, text: rest },
        { ...run, text: run.text.slice(rest.length) },
      ]
    : [run];
}
