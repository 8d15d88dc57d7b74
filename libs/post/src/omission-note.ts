import type { LabelName } from '@tgmirror/config';
import type { Format } from './format.ts';
import type { Gallery } from './galleries.ts';
import { truncateText } from './graphemes.ts';
import type { Labels } from './labels.ts';
import type { Omission } from './part.ts';
import type { Post, PostItem } from './post.ts';
import { removeUnprintable } from './runs.ts';
import { getSegmentText } from './segments.ts';

const MAX_FILE_NAME_LENGTH = 40;

/** By `UnsupportedItem.name`. Any other item is an `attachment`. */
const UNSUPPORTED_ITEM_LABELS: Partial<Record<string, LabelName>> = {
  'voice note': 'audio',
  'audio file': 'audio',
  file: 'file',
  location: 'map',
};

/** Returns what readers are told is missing for each of `items` that no gallery has. A thumbnail does not count. */
export function nameOmittedItems(items: readonly PostItem[], galleries: Gallery[], labels: Labels): string[] {
  if (items.length === 0) return [];
  const publishedKeys = new Set(galleries.flatMap(({ media }) => media.map(({ file }) => file.key)));
  const omittedItems = items.filter((item) => {
    const renditions = [item.file, ...((item.kind !== 'unsupported' && item.smaller) || [])];
    return !renditions.some((file) => file && publishedKeys.has(file.key));
  });
  return omittedItems.map((item) => {
    if (item.kind !== 'unsupported') return item.kind === 'video' ? labels.video : labels.photo;
    const labelName = UNSUPPORTED_ITEM_LABELS[item.name] ?? 'attachment';
    const fileName = labelName === 'file' && omittedItems.length === 1 && item.file?.fileName;
    if (!fileName) return labels[labelName];
    return `${labels.file} ${truncateText(removeUnprintable(fileName).replace(/\s+|:\/\//g, ' '), MAX_FILE_NAME_LENGTH)}`;
  });
}

/** Whether the first part shows a thumbnail, which readers would take for a photo. */
export function startsWithThumbnail(items: readonly PostItem[], [first]: Gallery[]): boolean {
  return items.some((item) => item.kind === 'video' && first?.media.some(({ file }) => file.key === item.still?.key));
}

/** Returns the content of the text that `format` cannot show. */
export function listTextOmissions(post: Post, format: Format): (Omission & { label: LabelName })[] {
  const omissions: (Omission & { label: LabelName })[] = [];
  if (!format.contentWarnings && !format.renderMarkup && post.body.some((run) => run.spoiler)) {
    omissions.push({ label: 'spoiler', what: 'spoiler text', reason: 'this network cannot hide text', chosen: true });
  }
  if (post.customEmojiRuns?.some((emojiRun) => getSegmentText(post.body).includes(emojiRun))) {
    const reason = 'standard emoji are shown instead';
    omissions.push({ label: 'custom_emoji', what: 'custom emoji', reason, chosen: true });
  }
  return omissions;
}

/** Returns a phrase such as "Video + Spoiler on Telegram", or an empty string if `names` is empty. */
export function formatOmissionNote(names: string[], labels: Labels): string {
  return names.length > 0 ? `${[...new Set(names)].join(' + ')} ${labels.on_telegram}` : '';
}
