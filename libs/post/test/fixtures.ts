import { mergeStyles, type Style } from '@tgmirror/config';
import type { Message } from '@tgmirror/telegram';
import twitter from 'twitter-text';
import { assemblePost, type Format, type Part, type Rendering, type RenderOptions, renderPost } from '../src/index.ts';

const segmenter = new Intl.Segmenter('en', { granularity: 'grapheme' });
export const splitGraphemes = (text: string): string[] => Array.from(segmenter.segment(text), ({ segment }) => segment);

const baseFormat = {
  contentWarnings: false,
  linkCards: false,
  ownLinks: true,
  links: 'inline',
  mentions: 'link',
  maxImages: 4,
  maxAltLength: 100,
  media: {
    image: { maxBytes: 2_000_000, mimeTypes: ['image/jpeg'] },
    video: { maxBytes: 50_000_000, maxSeconds: 140, mimeTypes: ['video/mp4'] },
  },
} as const;

export const bluesky: Format = {
  ...baseFormat,
  provider: 'bluesky',
  fits: (text) => text.length <= 300 || (Buffer.byteLength(text) <= 3000 && splitGraphemes(text).length <= 300),
  maxLength: 300,
  links: 'facets',
  linkCards: true,
  maxImages: 10,
};

export const mastodon: Format = {
  ...baseFormat,
  provider: 'mastodon',
  fits: (text, warning = '') => splitGraphemes(warning + text.replace(/https?:\/\/\S+/g, 'u'.repeat(23))).length <= 500,
  maxLength: 500,
  urlLength: 23,
  contentWarnings: true,
};

export const x: Format = {
  ...baseFormat,
  provider: 'x',
  fits: (text) => twitter.parseTweet(text).weightedLength <= 280,
  maxLength: 280,
  urlLength: 23,
  weighCharacter: (codePoint) => (codePoint <= 0x10ff ? 1 : 2),
  hasUrl: (text) => twitter.extractUrls(text).length > 0,
  chargesForUrls: true,
  mentions: 'inert',
  ownLinks: false,
  maxCashtags: 1,
};

export const ORIGINAL_URL = 'https://t.me/harbour_news/7';
export const publicChat = { id: -1001234567890, type: 'channel', title: 'Harbour News', username: 'harbour_news' };
export const privateChat = { id: -1001234567891, type: 'channel', title: 'Crew' };

export type MessageFields = Record<string, unknown>;

export const createMessage = (fields: MessageFields): Message =>
  ({ message_id: 7, date: 1_700_000_000, chat: publicChat, ...fields }) as Message;

export const createFile = (key: string, fields: MessageFields = {}): MessageFields => ({
  file_id: `id-${key}`,
  file_unique_id: key,
  width: 800,
  height: 600,
  ...fields,
});

export const createPhoto = (key: string, fields: MessageFields = {}): MessageFields => ({
  photo: [createFile(key)],
  ...fields,
});

export const createAlbum = (parts: MessageFields[]): MessageFields[] =>
  parts.map((part, index) => ({ message_id: 7 + index, media_group_id: 'g', ...part }));

/** Returns `text` with an entity over the first occurrence of each `substring`. */
export function createTextWithEntities(
  text: string,
  ...marks: [type: string, piece: string, url?: string][]
): MessageFields {
  const entities = marks.map(([type, substring, url]) => ({
    type,
    offset: text.indexOf(substring),
    length: substring.length,
    url,
  }));
  return { text, entities };
}

export function renderMessages(
  fields: MessageFields | MessageFields[],
  format: Format,
  style: Partial<Style> = {},
  options?: RenderOptions,
): Rendering {
  return renderPost(assemblePost([fields].flat().map(createMessage)), format, mergeStyles(style), options);
}

export const renderTexts = (...args: Parameters<typeof renderMessages>): string[] =>
  renderMessages(...args).parts.map((part) => part.text);

export const getMediaKeys = ({ parts }: Rendering): string[][] =>
  parts.map((part) => part.media.map((media) => media.file.key));

/** Returns the text that each facet covers, and its target. */
export function listFacets(part: Part | undefined): { label: string; target: string }[] {
  return (part?.facets ?? []).map((facet) => ({
    label: Buffer.from(part?.text ?? '').toString('utf8', facet.byteStart, facet.byteEnd),
    target: facet.kind === 'link' ? facet.url : facet.kind === 'tag' ? facet.tag : facet.handle,
  }));
}
