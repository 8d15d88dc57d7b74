import type { Format } from '@tgmirror/post';
import type { BlueskyAccount } from './account-schema.ts';
import { isWithinLimit, type TextLimit } from './text.ts';
import { listVideoTypes } from './video.ts';

const POST_TEXT_LIMIT: TextLimit = { graphemes: 300, bytes: 3000 };

/** The schema allows galleries of twenty, but the app shows ten. */
const MAX_IMAGES = 10;

/** The limits and features of a Bluesky post. */
export function createFormat(account: BlueskyAccount): Format {
  return {
    provider: 'bluesky',
    fits: (text) => isWithinLimit(text, POST_TEXT_LIMIT),
    maxLength: POST_TEXT_LIMIT.graphemes,
    backdates: true,
    links: 'facets',
    mentions: 'link',
    contentWarnings: false,
    selfLabels: true,
    linkCards: true,
    ownLinks: true,
    maxImages: MAX_IMAGES,
    maxAltLength: 2000,
    media: {
      // The app uploads at most 4,000 pixels a side, and the image service downscales.
      image: { maxBytes: account.max_image_bytes, maxSide: 4000, mimeTypes: ['image/jpeg', 'image/png', 'image/webp'] },
      video: { maxBytes: 300_000_000, maxSeconds: 600, mimeTypes: listVideoTypes(account) },
    },
  };
}
