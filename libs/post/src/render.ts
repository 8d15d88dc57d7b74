import type { Style } from '@tgmirror/config';
import { disableBareDomains, escapeForAutolinking } from './autolinking.ts';
import { composeText } from './compose.ts';
import { joinLines } from './content.ts';
import { createParts, getMaxParts } from './create-parts.ts';
import type { Format } from './format.ts';
import { applyFormatting } from './formatting.ts';
import { createPartLimitOmission, groupIntoGalleries, type UnavailableFiles } from './galleries.ts';
import { createUrlRun, hasLinkTo, renderFooter, renderHeader } from './header-footer.ts';
import { joinSplitLinks, listLinkPlacements } from './hidden-links.ts';
import { getLabels } from './labels.ts';
import { renderLabeledUrl, type SpanRenderer } from './layout/arrangements.ts';
import { divideIntoParts, truncateIntoParts } from './layout/divide.ts';
import { formatOmissionNote, listTextOmissions, nameOmittedItems, startsWithThumbnail } from './omission-note.ts';
import type { Rendering, ThreadLayout } from './part.ts';
import type { Post, TextRun } from './post.ts';
import { applyReplaceRules } from './rules/replace.ts';
import { createTextRun } from './runs.ts';
import type { Span } from './span.ts';
import { renderSpans } from './spans.ts';
import { getVisibleBody, removeUnintendedPreview } from './visible-body.ts';

export interface RenderOptions {
  /** Files that failed to download or upload. Each falls back to its next rendition, or is reported as omitted. */
  unavailable?: UnavailableFiles;
  /** Renders the post as a correction, without media, to be published as a reply to the earlier remote post. */
  correction?: boolean;
  /** The first line of a post that is published late. See `formatDateLine`. */
  dateLine?: string;
  /** The layout that readers already see. It is kept, or with `isEdited`, kept where the new text allows. */
  publishedLayout?: ThreadLayout;
  isEdited?: boolean;
}

/** Renders `source` as the exact parts to send to one network, and lists the omitted content. */
export function renderPost(source: Post, format: Format, style: Style, options: RenderOptions = {}): Rendering {
  const formatted = format.renderMarkup ? { ...source, body: applyFormatting(source.body) } : source;
  const post = removeUnintendedPreview(applyReplaceRules(formatted, style.replace).post);
  if (post.barred) return createEmptyRendering(post.barred);
  const { unavailable = {}, correction = false, dateLine, publishedLayout, isEdited = false } = options;
  const maxParts = getMaxParts(style);
  const items = correction ? [] : post.items;
  const { galleries, omissions } = groupIntoGalleries(items, format, style, { unavailable, maxParts });
  const body = joinSplitLinks(getVisibleBody(post, format, style));
  const previewLink = renderPreviewLink(post, body, format, style);
  if (body.length === 0 && previewLink.length === 0 && galleries.length === 0) {
    return omissions.length > 0 ? { parts: [], omissions } : createEmptyRendering('it has no text or media to show');
  }

  const labels = getLabels(style);
  const omittedNames = nameOmittedItems(items, galleries, labels);
  for (const { label, ...omission } of listTextOmissions(post, format)) {
    omittedNames.push(labels[label]);
    omissions.push(omission);
  }
  const ownLinks = style.link_to_original ?? format.ownLinks;
  const footer = renderFooter(style.footer, post, ownLinks);
  const renderer = createSpanRenderer(format, style, post);
  const renderNote = (names: string[], isLinked = !hasLinkTo(footer, post.url)): Span[] => {
    const words = formatOmissionNote(names, labels);
    if (!words) return [];
    if (isLinked && ownLinks && post.url) return renderLabeledUrl(words, post.url, renderer);
    return renderer.toSpans([createTextRun(words)]);
  };
  const correctionLine = correction ? [createTextRun(labels.correction)] : [];
  const header = joinLines([correctionLine, renderHeader(post, labels, ownLinks, dateLine)]);
  const isNoteFirst = startsWithThumbnail(items, galleries);
  const sections = { header, body, previewLink, footer, note: renderNote(omittedNames), isNoteFirst };

  const contentWarning = format.contentWarnings && body.some((run) => run.spoiler) ? labels.spoiler : undefined;
  const fits = (spans: Span[]): boolean =>
    format.fits(
      composeText(format.links === 'inline' ? escapeForAutolinking(spans, format) : spans, format).text,
      contentWarning,
    );
  const capacity = format.maxLength - (contentWarning?.length ?? 0);
  const constraints = { format, fits, capacity, maxParts, publishedLayout, isEdited };
  const placements = listLinkPlacements(body, format, style);
  let thread = divideIntoParts(sections, placements, renderer, constraints);
  if (!thread) {
    omissions.push(createPartLimitOmission('the end of the text', maxParts));
    const names = [labels.full_text, ...omittedNames];
    const notes = { withFooter: renderNote(names), withoutFooter: renderNote(names, true) };
    thread = { texts: truncateIntoParts(sections, notes, placements, renderer, constraints) };
  }
  const parts = createParts(
    { texts: thread.texts, galleries, contentWarning, previewUrl: post.previewUrl },
    format,
    style,
  );
  return { parts, omissions, layout: thread.layout };
}

const createEmptyRendering = (reason: string): Rendering => ({ parts: [], omissions: [{ what: 'post', reason }] });

function createSpanRenderer(format: Format, { mentions }: Style, { previewUrl }: Post): SpanRenderer {
  const toSpans = (runs: TextRun[]): Span[] =>
    runs.length > 0 ? disableBareDomains(renderSpans(runs, format, { mentions, previewUrl }), format) : [];
  return { format, toSpans };
}

/**
 * Returns the URL of a link preview that readers could not reach otherwise: its link is invisible, or the author
 * deleted the link and the network has no link cards.
 */
function renderPreviewLink(post: Post, visibleBody: TextRun[], format: Format, { hidden_links }: Style): TextRun[] {
  const { previewUrl, body } = post;
  if (!previewUrl || hasLinkTo(visibleBody, previewUrl)) return [];
  const isInvisible = hasLinkTo(body, previewUrl) && hidden_links !== 'text';
  const isDeleted = !format.linkCards && !body.some((run) => 'url' in run);
  return isInvisible || isDeleted ? [createUrlRun(previewUrl)] : [];
}
