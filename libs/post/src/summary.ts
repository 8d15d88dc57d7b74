import { computeDigest } from '@tgmirror/base';
import type { ExtraContent } from '@tgmirror/config';
import type { FileRef } from '@tgmirror/telegram';
import { getDocumentFile } from './items.ts';
import type { Post, PostItem, TextRun } from './post.ts';
import { maskSpoilers } from './runs.ts';
import { getSegmentText } from './segments.ts';

/** Changes only if the visible content changes. The hashes are stored, so the hash input must stay stable. */
export function computeContentHash(post: Post): string {
  const body = post.legacyBody ?? post.body;
  return computeDigest([body.map(toRunHashInput), post.items.map(toItemHashInput), post.previewUrl]);
}

/** Extends the `contentHash` of `post` for a network that shows `extraContent`, if the post has any. */
export function extendContentHash(contentHash: string, post: Post, extraContent: readonly ExtraContent[] = []): string {
  const formatting = extraContent.includes('formatting') ? post.body.flatMap(toFormattingHashInput) : [];
  const fileKeys = extraContent.includes('documents')
    ? post.items.flatMap((item) => getDocumentFile(item)?.key ?? [])
    : [];
  return formatting.length + fileKeys.length > 0 ? computeDigest([contentHash, formatting, fileKeys]) : contentHash;
}

const toFormattingHashInput = ({ formattingRanges = [] }: TextRun, runIndex: number): unknown[] =>
  formattingRanges.map(({ style, start, end, language = '' }) => [runIndex, style, start, end, language]);

export const toRunHashInput = (run: TextRun): unknown[] => [
  run.kind,
  run.text,
  'url' in run ? run.url : '',
  Boolean(run.spoiler),
  ...(run.quoted ? ['quoted'] : []),
];

const toItemHashInput = (item: PostItem): unknown[] =>
  item.kind === 'unsupported' ? [item.kind] : [item.kind, item.file.key, item.alt ?? '', Boolean(item.spoiler)];

/** Returns the text of `post` for lists and alerts, with spoilers masked. */
export const getPlainText = (post: Post): string => getSegmentText(maskSpoilers(post.body));

/** Returns the first image or video thumbnail that is not a spoiler. */
export function getThumbnailFile(post: Post): FileRef | undefined {
  return post.items
    .map((item) =>
      item.kind === 'unsupported' || item.spoiler ? undefined : item.kind === 'image' ? item.file : item.still,
    )
    .find((file) => file !== undefined);
}
