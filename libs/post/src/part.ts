import type { AttachmentKind } from '@tgmirror/media';
import type { FileRef } from '@tgmirror/telegram';

/** The target of a facet. */
export type FacetFeature =
  { kind: 'link'; url: string } | { kind: 'tag'; tag: string } | { kind: 'mention'; handle: string };

/** A clickable range of a part's text, in UTF-8 bytes, end exclusive. */
export type Facet = { byteStart: number; byteEnd: number } & FacetFeature;

export interface PartMedia {
  kind: AttachmentKind;
  file: FileRef;
  alt?: string;
  /** A silent looping video, which Telegram calls a GIF. */
  loops?: boolean;
  /** Set only if the format has `spoilerFiles`. */
  spoiler?: true;
}

/** One post on a network, exactly as it is sent. JSON-serializable; its keys are stored and hashed. */
export interface Part {
  text: string;
  /** `text` before `escapeForAutolinking`, if that changed it. It is the fingerprint's input, so escapes cause no edit. */
  unescapedText?: string;
  /** Empty unless the format has facets. */
  facets: Facet[];
  media: PartMedia[];
  contentWarning?: string;
  sensitive?: boolean;
  /** Self-labels. Like `language`, they come from the style and are excluded from the fingerprint. */
  labels?: string[];
  /** The URL of the link card. */
  cardUrl?: string;
  language?: string;
  visibility?: 'public' | 'unlisted' | 'private';
  /** A later part of a thread, to be unlisted if the previous part is public. */
  unlistedContinuation?: true;
}

/** Content of the Telegram post that is not published. */
export interface Omission {
  /** The display name of the content, such as "photo 2" or "voice note". */
  what: string;
  reason: string;
  /** Set if a route option caused the omission, in which case `media_required` does not apply. */
  chosen?: boolean;
}

/** A break's approximate offset, and checksums of the text before and after it. It holds none of the post's words. */
export type BreakAnchor = [offset: number, before: number, after: number];

/** How a published thread was divided, so that a later rendering can keep it. Stored as JSON. */
export interface ThreadLayout {
  breaks: BreakAnchor[];
  /** The trailing hashtags are in the first part. */
  tagsFirst?: true;
  /** The URLs of hidden links follow the text. */
  footnotes?: true;
}

export interface Rendering {
  /** Empty if the post has no publishable content. */
  parts: Part[];
  omissions: Omission[];
  /** Absent unless the text was divided into several parts. */
  layout?: ThreadLayout;
}
