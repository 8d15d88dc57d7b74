import { lazy } from '@tgmirror/base';
import { type PatternMatch, type ReplaceRule, RuleLimitError } from '@tgmirror/config';
import { getSharedFormatting } from '../formatting.ts';
import type { Post, TextRun } from '../post.ts';
import { removeUnprintable } from '../runs.ts';
import { getSegmentText, sliceSegments } from '../segments.ts';
import { removeUnintendedLink } from '../visible-body.ts';
import { type Fragment, FragmentWriter } from './fragments.ts';
import { getMatcher } from './matcher.ts';
import { cacheByPost } from './post-cache.ts';

/** The code units that all rules together may add to a text. Chained rules could otherwise grow it exponentially. */
const MAX_ADDED_LENGTH = 32_768;

const GROUP_REFERENCE = /(\$(?:[$&]|[1-9]|<\w+>))/;

export interface ReplacementResult {
  post: Post;
  /** The rules that matched, in order, each with the texts that it replaced. */
  applied: { rule: ReplaceRule; matches: string[] }[];
}

/**
 * Applies `rules` in order to the text of `post`. A match may span runs; all text outside it keeps its run type.
 * Throws a `RuleLimitError` instead of returning a partial result.
 */
export function applyReplaceRules(post: Post, rules: readonly ReplaceRule[] = []): ReplacementResult {
  return rules.length === 0 ? { post, applied: [] } : getCachedReplacement(post, rules);
}

const getCachedReplacement = cacheByPost(replaceInPost);

function replaceInPost(post: Post, rules: readonly ReplaceRule[]): ReplacementResult {
  const applied: ReplacementResult['applied'] = [];
  const originalBody = post.body.map(removeUnintendedLink);
  const maxLength = getSegmentText(originalBody).length + MAX_ADDED_LENGTH;
  let body = originalBody;
  for (const rule of rules) {
    const { runs, matches } = replaceInRuns(body, rule, maxLength);
    if (matches.length > 0) applied.push({ rule, matches });
    body = runs;
  }
  if (applied.length === 0) return { post, applied };
  return { post: { ...post, body, previewUrl: selectPreviewUrl(post.previewUrl, originalBody, body) }, applied };
}

function replaceInRuns(runs: TextRun[], rule: ReplaceRule, maxLength: number): { runs: TextRun[]; matches: string[] } {
  const text = getSegmentText(runs);
  const getFragments = lazy(() => runs.map((source): Fragment => ({ ...source, source })));
  const writer = new FragmentWriter();
  const matches: string[] = [];
  let offset = 0;
  let resultLength = text.length;
  for (const match of getMatcher(rule.find).iterateMatches(text)) {
    const replacement = expandTemplate(removeUnprintable(rule.with), match, getFragments());
    if (replacement.length === 0 && match.start === match.end) continue;
    writer.append(sliceSegments(getFragments(), offset, match.start));
    if (replacement.length > 0) writer.append(replacement);
    else writer.markRemoval();
    matches.push(text.slice(match.start, match.end));
    offset = match.end;
    resultLength += getSegmentText(replacement).length - (match.end - match.start);
    if (resultLength > maxLength) {
      throw new RuleLimitError(rule.find, `adds over ${MAX_ADDED_LENGTH} characters to the text; shorten its \`with\``);
    }
  }
  if (matches.length === 0) return { runs, matches };
  writer.append(sliceSegments(getFragments(), offset));
  return { runs: writer.toRuns(), matches };
}

/** A group keeps the run types of what it captured. New text joins the run that contains the whole match, if any. */
function expandTemplate(template: string, match: PatternMatch, fragments: Fragment[]): Fragment[] {
  const matched = sliceSegments(fragments, match.start, match.end);
  const enclosing = matched.length === 1 && matched[0]?.source?.kind !== 'text' ? matched[0]?.source : undefined;
  const spoiler = matched.some((fragment) => fragment.spoiler) || undefined;
  const quoted = (matched.length > 0 && matched.every((fragment) => fragment.quoted)) || undefined;
  const formatting = getSharedFormatting(matched);
  const isPattern = match.getGroupRange(0) !== undefined;
  return template.split(GROUP_REFERENCE).flatMap((token, index) => {
    const reference = isPattern && index % 2 === 1 ? token.slice(1) : undefined;
    const range = reference && match.getGroupRange(reference === '&' ? 0 : Number(reference) || reference.slice(1, -1));
    if (range) return sliceSegments(fragments, ...range);
    return token ? [{ text: reference === '$' ? '$' : token, source: enclosing, spoiler, quoted, formatting }] : [];
  });
}

/** The preview of a link follows a change of its URL, and is removed with it. */
export function selectPreviewUrl(
  previewUrl: string | undefined,
  originalBody: TextRun[],
  body: TextRun[],
): string | undefined {
  const originalUrls = listVisibleUrls(originalBody);
  const urls = listVisibleUrls(body);
  if (!previewUrl || !originalUrls.includes(previewUrl) || urls.includes(previewUrl)) return previewUrl;
  return urls.find((url) => !originalUrls.includes(url));
}

const listVisibleUrls = (runs: TextRun[]): string[] =>
  runs.flatMap((run) => ('url' in run && !run.spoiler ? run.url : []));
