import type { Format, Part } from '@tgmirror/post';
import type { XAccount } from './account-schema.ts';
import { hasUrl, isWithinLength, URL_WEIGHT, weighCharacter } from './text.ts';

const MICRODOLLARS = 1e6;

export function createFormat(account: XAccount): Format {
  return {
    provider: 'x',
    fits: (text) => isWithinLength(account.max_length, text),
    maxLength: account.max_length,
    urlLength: URL_WEIGHT,
    weighCharacter,
    hasUrl,
    chargesForUrls: true,
    links: 'inline',
    mentions: 'inert',
    contentWarnings: false,
    linkCards: false,
    ownLinks: false,
    maxCashtags: 1,
    maxImages: 20,
    maxAltLength: 1000,
    media: {
      image: {
        maxBytes: 5_000_000,
        maxSide: 8192,
        animatedGif: { maxBytes: 15_000_000, maxWidth: 1280, maxHeight: 1080, maxFrames: 350 },
        mimeTypes: ['image/jpeg', 'image/png', 'image/gif', 'image/webp'],
      },
      video: {
        maxBytes: 512_000_000,
        mimeTypes: ['video/mp4', 'video/quicktime'],
        minSeconds: 0.5,
        maxSeconds: 20 * 60,
        maxFrameRate: 60,
        minSide: 32,
        maxShortSide: 1024,
        maxLongSide: 1280,
        maxAspectRatio: 3,
        requiresStandardCodecs: true,
      },
    },
  };
}

/** The cost of `part` in US dollars: the post price, which is higher with a URL, plus each alt text. */
export function computeCost({ prices }: XAccount, part: Part): number {
  const post = hasUrl(part.text) ? prices.post_with_url : prices.post;
  const altTexts = part.media.filter(({ alt }) => alt).length;
  return Math.round((post + altTexts * prices.alt_text) * MICRODOLLARS) / MICRODOLLARS;
}
