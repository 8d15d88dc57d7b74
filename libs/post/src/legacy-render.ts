import type { Style } from '@tgmirror/config';
import { composeText } from './compose.ts';
import { joinParagraphs } from './content.ts';
import { createParts, getMaxParts } from './create-parts.ts';
import type { Format } from './format.ts';
import { createPartLimitOmission, groupIntoGalleries, type UnavailableFiles } from './galleries.ts';
import { createUrlRun, hasLinkTo, renderAttribution, renderFooter } from './header-footer.ts';
import { describeBreaks } from './layout/break-anchors.ts';
import type { Rendering } from './part.ts';
import type { Post, TextRun } from './post.ts';
import { maskSpoilers } from './runs.ts';
import type { Span } from './span.ts';
import { renderSpans } from './spans.ts';
import { splitGreedily, truncateThread } from './thread.ts';

/**
 * Renders `post` exactly as version 0.1.0 did. That version stored only fingerprints, so this is the only way to finish
 * a thread that it started, and to recognize a post that it published as unchanged. The output must never change.
 */
export function renderLegacyPost(
  post: Post,
  format: Format,
  style: Style,
  unavailable: UnavailableFiles = {},
): Rendering {
  const body = post.legacyBody ?? post.body;
  const maxParts = getMaxParts(style);
  const { galleries, omissions } = groupIntoGalleries(post.items, format, style, { unavailable, maxParts });
  if (post.barred || (body.length === 0 && galleries.length === 0)) return { parts: [], omissions };

  const { previewUrl, forwardedFrom: source } = post;
  const contentWarning = format.contentWarnings && body.some((run) => run.spoiler) ? 'Spoiler' : undefined;
  const fits = (spans: Span[]): boolean => format.fits(composeText(spans, format).text, contentWarning);
  const toSpans = (...texts: TextRun[][]): Span[] =>
    renderSpans(joinParagraphs(texts), format, { mentions: style.mentions, isLegacy: true });
  const ownLinks = style.link_to_original ?? format.ownLinks;
  const isAttributed = source && !source.url.startsWith(`https://t.me/${post.chatUsername}/`);
  const spans = toSpans(
    isAttributed ? renderAttribution('Forwarded from', source, ownLinks) : [],
    format.contentWarnings ? body : maskSpoilers(body),
    previewUrl && !format.linkCards && !body.some((run) => 'url' in run) ? [createUrlRun(previewUrl)] : [],
  );
  const footer = renderFooter(style.footer, post, ownLinks);
  const originalLink = ownLinks && post.url ? [createUrlRun(post.url)] : [];
  const renderSuffix = (isPartial: boolean): Span[] =>
    toSpans(footer, isPartial && !hasLinkTo(footer, post.url) ? originalLink : []);

  const wholeTexts = splitGreedily(spans, renderSuffix(omissions.length > 0), maxParts, fits);
  const texts = wholeTexts ?? truncateThread(spans, [renderSuffix(true), toSpans(originalLink)], maxParts, fits);
  if (!wholeTexts) omissions.push(createPartLimitOmission('the end of the text', maxParts));
  const parts = createParts({ texts, galleries, contentWarning, previewUrl }, format, style);
  return { parts, omissions, layout: { breaks: describeBreaks(texts) } };
}
