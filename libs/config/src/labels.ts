import * as z from 'zod';

/** The phrases that tgmirror adds to a post. `@tgmirror/post` has their default text in each language. */
export const LABEL_NAMES = [
  'forwarded',
  'reply',
  'other_chat',
  'correction',
  'posted',
  'on_telegram',
  'full_text',
  'photo',
  'video',
  'audio',
  'file',
  'map',
  'attachment',
  'spoiler',
  'custom_emoji',
] as const;

export type LabelName = (typeof LABEL_NAMES)[number];

const label = z.string().trim().min(1, 'a label cannot be empty').max(60, 'a label has at most 60 characters');

export const labels = z
  .strictObject(Object.fromEntries(LABEL_NAMES.map((name) => [name, label])) as Record<LabelName, typeof label>)
  .partial();
