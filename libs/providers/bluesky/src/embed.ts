import type { PartMedia } from '@tgmirror/post';
import type { Draft, Upload } from '@tgmirror/provider-sdk';
import { toRecordUri } from './facets.ts';
import { type TextLimit, truncateText } from './text.ts';

/** More images require a gallery, which older apps cannot show. */
const MAX_IMAGES_WITHOUT_GALLERY = 4;

/** Older servers reject a post whose video has a longer description. */
const VIDEO_ALT_LIMIT: TextLimit = { graphemes: 1000, bytes: 10_000 };

/** A post has one embed: its video, else its images, else its link card. */
export function createEmbed({ part, uploads, card }: Draft): object | undefined {
  const [first] = part.media;
  if (!first) return card && createCardEmbed(card);
  if (uploads[0]?.meta?.isConvertedGif) return createVideoEmbed({ ...first, loops: true }, uploads[0]);
  return first.kind === 'video' ? createVideoEmbed(first, uploads[0]) : createImagesEmbed(part.media, uploads);
}

function createVideoEmbed({ alt, loops }: PartMedia, upload: Upload | undefined): object {
  return {
    $type: 'app.bsky.embed.video',
    video: upload?.meta?.blob,
    aspectRatio: upload?.meta?.aspectRatio,
    alt: alt ? truncateText(alt, VIDEO_ALT_LIMIT) : undefined,
    presentation: loops ? 'gif' : undefined,
  };
}

function createImagesEmbed(media: PartMedia[], uploads: Upload[]): object {
  const images = uploads.map(({ meta }, index) => ({
    image: meta?.blob,
    aspectRatio: meta?.aspectRatio,
    alt: media[index]?.alt ?? '',
  }));
  if (images.length <= MAX_IMAGES_WITHOUT_GALLERY) return { $type: 'app.bsky.embed.images', images };
  const items = images.map((image) => ({ $type: 'app.bsky.embed.gallery#image', ...image }));
  return { $type: 'app.bsky.embed.gallery', items };
}

function createCardEmbed({ url, title, description, image }: NonNullable<Draft['card']>): object | undefined {
  const uri = toRecordUri(url);
  if (!uri) return undefined;
  return { $type: 'app.bsky.embed.external', external: { uri, title, description, thumb: image?.meta?.blob } };
}
