import { MIB } from '@tgmirror/base';
import type { Format } from '@tgmirror/post';
import { renderMarkdown } from './markdown/render.ts';

/** Discord does not document the unit. No unit counts more than UTF-16 code units. */
const MAX_CONTENT_LENGTH = 2000;
const MAX_FILE_BYTES = 20 * MIB;
/** The limit of a request is 25 MiB. The rest is for its other fields, and for images that grow when re-encoded. */
const MAX_TOTAL_FILE_BYTES = 24 * MIB;

export const FORMAT: Format = {
  provider: 'discord',
  fits: (text) => text.length <= MAX_CONTENT_LENGTH,
  maxLength: MAX_CONTENT_LENGTH,
  links: 'facets',
  renderMarkup: renderMarkdown,
  inertHashtags: true,
  mentions: 'link',
  contentWarnings: false,
  spoilerFiles: true,
  linkCards: false,
  ownLinks: true,
  maxImages: 10,
  maxMixedMediaBytes: MAX_TOTAL_FILE_BYTES,
  maxAltLength: 1024,
  media: {
    image: { maxBytes: MAX_FILE_BYTES, mimeTypes: ['image/jpeg', 'image/png', 'image/gif', 'image/webp'] },
    video: { maxBytes: MAX_FILE_BYTES, mimeTypes: ['video/mp4', 'video/webm', 'video/quicktime'] },
    document: { maxBytes: MAX_FILE_BYTES },
  },
};
