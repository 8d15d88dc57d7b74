import type { PostKind } from '@tgmirror/config';
import type { MediaKind } from '@tgmirror/media';
import type { FileRef } from '@tgmirror/telegram';

/** The type of a text run. A `url` run displays its URL; a `link` run displays a label. */
export type RunType = { kind: 'text' | 'tag' | 'mention' } | { kind: 'url' | 'link'; url: string };

/** The styles of a text. `pre` is a code block. */
export interface TextFormatting {
  bold?: true;
  italic?: true;
  underline?: true;
  strikethrough?: true;
  code?: true;
  pre?: { language?: string };
}

/** One style on a part of a run's text, in UTF-16 code units, end exclusive. */
export interface FormattingRange {
  style: keyof TextFormatting;
  start: number;
  end: number;
  /** Only for `pre`. */
  language?: string;
}

/** A range of a post's text with one type. Tags and mentions include their `#` and `@`. */
export type TextRun = RunType & {
  text: string;
  spoiler?: true;
  /** Inside a block quotation. */
  quoted?: true;
  /** Looks like a mention or a bare domain, but the message's entities do not mark it as one. */
  unmarked?: true;
  /** The author's label of a link, if that is invisible. `text` is then a placeholder. */
  invisibleLabel?: string;
  /** Formatting does not divide a stored run, because the boundaries of runs are a hash input. */
  formattingRanges?: FormattingRange[];
  /** The styles of the whole run. Only `applyFormatting` sets it, in place of `formattingRanges`. */
  formatting?: TextFormatting;
};

/** A message of a public chat. */
export interface PublicSource {
  title: string;
  url: string;
}

/** An image or a video. */
export interface VisualItem {
  kind: MediaKind;
  /** The display name, such as "photo" or "GIF". */
  name: string;
  file: FileRef;
  /** Alternative renditions of a video, highest resolution first. */
  smaller?: FileRef[];
  /** The fallback image for a video that cannot be published. */
  still?: FileRef;
  alt?: string;
  loops?: true;
  spoiler?: true;
}

/** An attachment other than an image or a video. A network with `Format.media.document` accepts most of them. */
export interface UnsupportedItem {
  kind: 'unsupported';
  name: string;
  reason: string;
  file?: FileRef;
}

export type PostItem = VisualItem | UnsupportedItem;

/** A Telegram message or album in network-neutral form. JSON-serializable; its keys are stored and hashed. */
export interface Post {
  /** Absent in a post that version 0.1.0 stored. */
  version?: 2;
  chatId: number;
  /** For an album, the lowest message id. */
  messageId: number;
  /** The message date, in Unix seconds. */
  date: number;
  chatUsername?: string;
  chatTitle?: string;
  author?: string;
  /** The URL of the original message. Absent unless the chat is public. */
  url?: string;
  body: TextRun[];
  /** The body that version 0.1.0 stored, if it differs from `body` although the message is unchanged since. */
  legacyBody?: TextRun[];
  /** The fallback text of each run of custom emoji, which usually spells a word or forms a picture. */
  customEmojiRuns?: string[];
  items: PostItem[];
  /** Lowercase and NFC, without `#` or `@chat`. Includes hashtags in spoilers and alt text. */
  hashtags: string[];
  /** The URL of Telegram's link preview. */
  previewUrl?: string;
  isForwarded?: boolean;
  /** Set only if the source is a public channel. */
  forwardedFrom?: PublicSource;
  /** Set for a reply to another chat. It has a `source` only if that chat is public. */
  externalReply?: { source?: PublicSource };
  replyToMessageId?: number;
  /** Set only in a forum. 1 is General, and 0 is an unknown topic. */
  topicId?: number;
  /** Absent if the post has only text. */
  kinds?: PostKind[];
  /** Absent if the chat itself is the sender. */
  sender?: { id: number; username?: string };
  isProtected: boolean;
  /** The reason why the post is never mirrored. */
  barred?: string;
  /** The digest of the first stored version's wording. Every post that replaces a stored one must have it. */
  firstWording?: string;
  /** Set on the empty post that replaces a stored one which retention or `forget` erased. */
  isErased?: true;
  /** The message ids of an erased album, by which it can still be retracted. */
  erasedPartIds?: number[];
}
