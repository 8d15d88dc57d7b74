import { isDeepStrictEqual } from 'node:util';
import type { Config } from '@tgmirror/config';
import type { MarkupSpan, Post } from '@tgmirror/post';
import type { MarkupParser, ProviderDefinition } from '@tgmirror/provider-sdk';
import type { SentContent } from '@tgmirror/publication';
import type { PreviewPart } from '../contracts/preview.ts';
import { type PartView, TEXT_STYLES, type TextRunView } from './schemas.ts';
import { formatThumbnailPath, listImages } from './thumbnail-path.ts';

/** Undefined if the text of the provider's posts is not markup, or its plugin has been removed. */
export async function loadMarkupParser({ providers }: Config, provider: string): Promise<MarkupParser | undefined> {
  return (providers.find(provider) as ProviderDefinition | undefined)?.loadMarkupParser?.();
}

/** `post` supplies the thumbnails. A file that an edit has since removed from it has none. */
export function toPartView(post: Post, content: SentContent, parseMarkup?: MarkupParser): PartView {
  return {
    runs: parseMarkup ? toStyledRuns(parseMarkup(content.text)) : splitAtLinks(content),
    content_warning: content.contentWarning ?? null,
    media: (content.media ?? []).map(({ kind, key, alt }) => toMediaView(post, kind, key, alt ?? null)),
    card_url: content.cardUrl ?? null,
  };
}

/** Merges the adjacent spans that have equal attributes. */
function toStyledRuns(spans: MarkupSpan[]): TextRunView[] {
  const runs: TextRunView[] = [];
  for (const span of spans) {
    const run = { text: span.text, url: span.link?.url, styles: TEXT_STYLES.filter((style) => span[style]) };
    const last = runs.at(-1);
    if (last && isDeepStrictEqual({ ...last, text: run.text }, run)) last.text += run.text;
    else runs.push(run);
  }
  return runs;
}

function splitAtLinks({ text, facets = [] }: SentContent): TextRunView[] {
  const bytes = Buffer.from(text);
  const runs: TextRunView[] = [];
  let offset = 0;
  for (const facet of facets) {
    if (facet.kind !== 'link') continue;
    runs.push({ text: bytes.toString('utf8', offset, facet.byteStart) });
    runs.push({ text: bytes.toString('utf8', facet.byteStart, facet.byteEnd), url: facet.url });
    offset = facet.byteEnd;
  }
  return [...runs, { text: bytes.toString('utf8', offset) }].filter((run) => run.text);
}

export function toPreviewPartView(
  post: Post,
  { text, links, media, content_warning, card_url }: PreviewPart,
  parseMarkup?: MarkupParser,
): PartView {
  let end = 0;
  const runs = links.flatMap((link) => {
    const start = text.indexOf(link.text, end);
    const precedingText = text.slice(end, start);
    end = start + link.text.length;
    return [{ text: precedingText }, link];
  });
  return {
    runs: parseMarkup
      ? toStyledRuns(parseMarkup(text))
      : [...runs, { text: text.slice(end) }].filter((run) => run.text),
    content_warning,
    media: media.map(({ kind, file, alt }) => toMediaView(post, kind, file, alt)),
    card_url,
  };
}

function toMediaView(post: Post, kind: string, key: string, alt: string | null): PartView['media'][number] {
  const image = listImages(post).find(({ keys }) => keys.includes(key))?.image;
  return { kind, alt, thumbnail: image ? formatThumbnailPath(post, image) : null };
}
