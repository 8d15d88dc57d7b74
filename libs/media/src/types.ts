import type { FileContent } from '@tgmirror/base';

export type MediaKind = 'image' | 'video';

/** A `document` is any other file, such as a PDF or a voice note. */
export type AttachmentKind = MediaKind | 'document';

export interface ImageLimits {
  maxBytes: number;
  maxPixels?: number;
  /** The longest side that the network accepts, or that it displays without downscaling. */
  maxSide?: number;
  /** Replaces `maxPixels` for a GIF. */
  maxGifPixels?: number;
  mimeTypes: readonly string[];
  /** Set if the network has separate limits for animated GIFs. */
  animatedGif?: { maxBytes: number; maxWidth: number; maxHeight: number; maxFrames: number };
}

export interface VideoLimits {
  maxBytes: number;
  mimeTypes: readonly string[];
  minSeconds?: number;
  maxSeconds?: number;
  maxFrameRate?: number;
  maxPixels?: number;
  minSide?: number;
  maxShortSide?: number;
  maxLongSide?: number;
  /** The long side divided by the short side. */
  maxAspectRatio?: number;
  /** Whether only progressive 4:2:0 H.264 with square pixels, and mono or stereo AAC-LC, are accepted. */
  requiresStandardCodecs?: boolean;
}

export interface MediaLimits {
  image: ImageLimits;
  video: VideoLimits;
  /** Set only if the network accepts documents. */
  document?: { maxBytes: number };
}

/** A file that the network accepts without further conversion. */
export type MediaFile = FileContent & {
  kind: AttachmentKind;
  mimeType: string;
  /** The displayed width, after EXIF rotation. Always set for an image. */
  width?: number;
  height?: number;
  /** An animated GIF or WebP image, or a video that was converted from one. */
  animated?: boolean;
};

export type FitResult = { kind: 'fitted'; file: MediaFile } | { kind: 'unusable'; reason: string };

export interface LinkCard {
  url: string;
  title: string;
  description: string;
  /** At most 1,000,000 bytes. */
  image?: MediaFile;
}
