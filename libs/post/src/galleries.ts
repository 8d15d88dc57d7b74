import type { Style } from '@tgmirror/config';
import {
  findDocumentViolation,
  findDurationViolation,
  findVideoLimitViolation,
  type MediaKind,
  type MediaLimits,
} from '@tgmirror/media';
import type { FileRef } from '@tgmirror/telegram';
import type { Format } from './format.ts';
import { truncateText } from './graphemes.ts';
import { getDocumentFile } from './items.ts';
import type { Omission, PartMedia } from './part.ts';
import type { PostItem, UnsupportedItem, VisualItem } from './post.ts';

/** The media of one part. */
export interface Gallery {
  media: PartMedia[];
  sensitive: boolean;
}

/** The reason why each file cannot be used, keyed by `FileRef.key`. */
export type UnavailableFiles = Readonly<Record<string, string>>;

interface MediaSelection {
  media?: PartMedia;
  omission?: Omit<Omission, 'what'>;
}

/** Distributes `items` in order over at most `maxParts` galleries, and reports each omitted item. */
export function groupIntoGalleries(
  items: readonly PostItem[],
  format: Format,
  style: Style,
  { unavailable, maxParts }: { unavailable: UnavailableFiles; maxParts: number },
): { galleries: Gallery[]; omissions: Omission[] } {
  const galleries: Gallery[] = [];
  const omissions: Omission[] = [];
  for (const [index, item] of items.entries()) {
    const what = items.length > 1 ? `${item.name} ${index + 1}` : item.name;
    const { media, omission } = selectMedia(item, format, style, unavailable);
    const sensitive = 'spoiler' in item && Boolean(item.spoiler);
    const lastGallery = galleries.at(-1);
    if (media && lastGallery && canAddToGallery(lastGallery, media, format)) {
      lastGallery.media.push(media);
      lastGallery.sensitive ||= sensitive;
    } else if (media && galleries.length === maxParts) {
      omissions.push(createPartLimitOmission(what, maxParts));
      continue;
    } else if (media) galleries.push({ media: [media], sensitive });
    if (omission) omissions.push({ what, ...omission });
  }
  return { galleries, omissions };
}

export function createPartLimitOmission(what: string, maxParts: number): Omission {
  return { what, reason: `the route allows ${maxParts === 1 ? 'one part' : `${maxParts} parts`}`, chosen: true };
}

/** Without `maxMixedMediaBytes`, a video or GIF must be the only attachment of its part. */
function canAddToGallery(gallery: Gallery, media: PartMedia, format: Format): boolean {
  const { maxImages, maxMixedMediaBytes } = format;
  const allMedia = [...gallery.media, media];
  if (allMedia.length > maxImages) return false;
  if (maxMixedMediaBytes === undefined) {
    return allMedia.every(({ kind, file }) => kind === 'image' && file.mimeType !== 'image/gif');
  }
  return allMedia.reduce((sum, item) => sum + estimateFittedSize(item, format.media), 0) <= maxMixedMediaBytes;
}

/** A file that needs conversion, or whose size is unknown, may grow to the limit of its kind. */
function estimateFittedSize({ kind, file }: PartMedia, mediaLimits: MediaLimits): number {
  const { size, mimeType, width = 0, height = 0 } = file;
  const limits = mediaLimits[kind];
  const maxBytes = limits?.maxBytes ?? 0;
  const needsConversion = limits && 'mimeTypes' in limits && mimeType && !limits.mimeTypes.includes(mimeType);
  // A photo has dimensions even if it has no size, and a JPEG rarely exceeds one byte for each pixel.
  const knownSize = size ?? ((kind === 'image' && width * height) || maxBytes);
  return needsConversion ? maxBytes : Math.min(knownSize, maxBytes);
}

function selectMedia(item: PostItem, format: Format, style: Style, unavailable: UnavailableFiles): MediaSelection {
  if (item.kind === 'unsupported') return selectDocument(item, format, unavailable);
  if (item.kind === 'video' && !style.video)
    return { omission: { reason: 'the route has video: false', chosen: true } };
  if (item.spoiler && !format.contentWarnings && !format.spoilerFiles && !(format.selfLabels && style.spoiler_label)) {
    const cause = format.selfLabels ? 'spoiler_label is not set' : 'this network cannot hide media';
    return { omission: { reason: `it is a spoiler, and ${cause}` } };
  }
  return selectRendition(item, format, unavailable);
}

function selectDocument(item: UnsupportedItem, format: Format, unavailable: UnavailableFiles): MediaSelection {
  const file = format.media.document && getDocumentFile(item);
  if (!file) return { omission: { reason: item.reason } };
  const reason = Object.hasOwn(unavailable, file.key)
    ? unavailable[file.key]
    : findDocumentViolation(file.size, format.media);
  return reason === undefined ? { media: { kind: 'document', file } } : { omission: { reason } };
}

function selectRendition(visual: VisualItem, format: Format, unavailable: UnavailableFiles): MediaSelection {
  const getUnusableReason = (file: FileRef, kind: MediaKind): string | undefined => {
    if (Object.hasOwn(unavailable, file.key)) return unavailable[file.key];
    if (format.media[kind].mimeTypes.length === 0) return `the network accepts no ${kind}s`;
    return kind === 'video' ? findDurationViolation(file, format.media.video) : undefined;
  };
  const toPartMedia = (file: FileRef, kind: MediaKind): PartMedia => ({
    kind,
    file,
    ...(visual.alt && format.maxAltLength > 0 && { alt: truncateText(visual.alt, format.maxAltLength) }),
    ...(visual.loops && kind === 'video' && { loops: true }),
    ...(visual.spoiler && format.spoilerFiles && { spoiler: true }),
  });
  const { kind, file, smaller = [], still } = visual;
  const reason = getUnusableReason(file, kind);
  const usableFiles = [file, ...smaller].filter((rendition) => getUnusableReason(rendition, kind) === undefined);
  // A rendition that needs no conversion is preferred.
  const fallback = usableFiles.find((rendition) => !findVideoLimitViolation(rendition, format.media.video));
  if (reason === undefined) return { media: toPartMedia(fallback ?? file, kind) };
  const [largest] = usableFiles;
  if (largest) return { media: toPartMedia(fallback ?? largest, kind) };
  if (!still || getUnusableReason(still, 'image') !== undefined) return { omission: { reason } };
  return { media: toPartMedia(still, 'image'), omission: { reason: `${reason}; its thumbnail is shown instead` } };
}
