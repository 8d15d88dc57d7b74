import type { Style } from '@tgmirror/config';
import type { Format } from './format.ts';
import { getLabels, getQuotationMarks } from './labels.ts';
import { listMatches } from './matches.ts';
import type { Post, TextRun } from './post.ts';
import { createTextRun, isInvisible, maskSpoilers } from './runs.ts';
import { getSegmentText, removeRanges, sliceSegments, trimSegments } from './segments.ts';

/** Blank lines beyond the first, and lines of the fillers that authors use to keep Telegram from trimming them. */
const BLANK_LINES =
  /\n(?:[^\S\n]|[\u200b\u2060\u2800\u3164])*\n[\s\u200b\u2060\u2800\u3164]*\n|\n[\u200b\u2060\u2800\u3164]+\n/g;
const FILLER = /[\s\u200b\u2060\u2800\u3164]/;
const STARTS_WITH_QUOTATION_MARK = /^[^\p{L}\p{N}]{0,8}["«“„「『]/u;

/** Returns the body as readers of one network should see it, with the URLs of hidden links still attached. */
export function getVisibleBody({ body }: Post, format: Format, style: Style): TextRun[] {
  const runs = removeFillers(body.map(removeUnintendedLink));
  if (format.renderMarkup) return runs;
  const needsMask = !format.contentWarnings && runs.some((run) => run.spoiler);
  const maskedRuns = needsMask ? maskSpoilers(runs, `[${getLabels(style).spoiler.toLowerCase()}]`) : runs;
  return addQuotationMarks(maskedRuns, style.language);
}

/** `previewUrl` defaults to the first detected URL, even if the message's entities do not mark that as a link. */
export function removeUnintendedPreview(post: Post): Post {
  const link = post.body.find((run) => 'url' in run && run.url === post.previewUrl);
  return link?.unmarked ? { ...post, previewUrl: undefined } : post;
}

export function removeUnintendedLink(run: TextRun): TextRun {
  if (run.invisibleLabel !== undefined) return toTextRun(run, run.invisibleLabel.replace(/[^\n ]/g, ''));
  return run.unmarked ? toTextRun(run) : run;
}

/** Returns `run` without its link, tag or mention. */
export const toTextRun = ({ text: runText, spoiler, quoted, formatting }: TextRun, text = runText): TextRun => ({
  kind: 'text',
  text,
  spoiler,
  quoted,
  formatting,
});

function removeFillers(runs: TextRun[]): TextRun[] {
  const text = getSegmentText(runs);
  if (isInvisible(text)) return [];
  let start = 0;
  let end = text.length;
  while (FILLER.test(text.charAt(start))) start++;
  while (FILLER.test(text.charAt(end - 1))) end--;
  const blankRanges = listMatches(BLANK_LINES, text.slice(start, end)).map(({ index, 0: match }) => ({
    start: index + 1,
    end: index + match.length - 1,
  }));
  const trimmedRuns = sliceSegments(runs, start, end);
  return blankRanges.length > 0 ? removeRanges(trimmedRuns, blankRanges) : trimmedRuns;
}

function addQuotationMarks(runs: TextRun[], language: string | undefined): TextRun[] {
  if (!runs.some((run) => run.quoted)) return runs;
  const [opening, closing] = getQuotationMarks(language);
  return groupAdjacent(runs, (previous, run) => previous.quoted === run.quoted).flatMap((group) => {
    const text = getSegmentText(group);
    if (!group[0]?.quoted || isInvisible(text) || STARTS_WITH_QUOTATION_MARK.test(text)) return group;
    const before = text.slice(0, text.length - text.trimStart().length);
    const after = text.slice(text.trimEnd().length);
    return [createTextRun(before + opening), ...trimSegments(group), createTextRun(closing + after)];
  });
}

/** Splits `runs` into groups, between each two neighbors for which `isSameGroup` is false. */
export function groupAdjacent(runs: TextRun[], isSameGroup: (previous: TextRun, run: TextRun) => boolean): TextRun[][] {
  const groups: TextRun[][] = [];
  for (const [index, run] of runs.entries()) {
    const previous = runs[index - 1];
    if (previous && isSameGroup(previous, run)) groups.at(-1)?.push(run);
    else groups.push([run]);
  }
  return groups;
}
