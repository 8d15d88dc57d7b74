/** The implementations whose differences from Mastodon are modelled. */
export type MastodonSoftware = 'mastodon' | 'gotosocial' | 'akkoma' | 'sharkey';

export const MAX_VIDEO_PIXELS = 8_294_400;
export const MAX_VIDEO_FRAME_RATE = 120;

/** The server's implementation and limits. */
export interface MastodonLimits {
  software: MastodonSoftware;
  maxCharacters: number;
  charactersPerUrl: number;
  maxAttachments: number;
  descriptionLimit: number;
  imageBytes: number;
  imagePixels: number;
  videoBytes: number;
  mimeTypes: string[];
}

/** The limits of a default Mastodon installation. */
export const createDefaultLimits = (): MastodonLimits => ({
  software: 'mastodon',
  maxCharacters: 500,
  charactersPerUrl: 23,
  maxAttachments: 4,
  descriptionLimit: 1500,
  imageBytes: 16 * 2 ** 20,
  imagePixels: 33_177_600,
  videoBytes: 99 * 2 ** 20,
  mimeTypes: ['image/jpeg', 'image/png', 'image/gif', 'image/webp', 'video/mp4'],
});

const VERSION_FIELDS: Record<MastodonSoftware, object> = {
  mastodon: { version: '4.7.2' },
  gotosocial: { version: '0.20.0', source_url: 'https://code.example/superseriousbusiness/gotosocial' },
  akkoma: { version: '2.7.2 (compatible; Akkoma 3.17.0)' },
  sharkey: { version: '3.0.0 (compatible; Sharkey 2025.5.2; like Akkoma)' },
};

/** The instance document. Akkoma's has no `configuration`. */
export function toInstanceJson(url: string, limits: MastodonLimits): object {
  const identity = { domain: new URL(url).host, title: 'Fake Mastodon server', ...VERSION_FIELDS[limits.software] };
  if (limits.software === 'akkoma') {
    return {
      ...identity,
      max_toot_chars: limits.maxCharacters,
      upload_limit: limits.imageBytes,
      description_limit: limits.descriptionLimit,
    };
  }
  return {
    ...identity,
    configuration: {
      statuses: {
        max_characters: limits.maxCharacters,
        max_media_attachments: limits.maxAttachments,
        characters_reserved_per_url: limits.charactersPerUrl,
      },
      media_attachments: {
        supported_mime_types: limits.mimeTypes,
        description_limit: limits.descriptionLimit,
        image_size_limit: limits.imageBytes,
        image_matrix_limit: limits.imagePixels,
        video_size_limit: limits.videoBytes,
        video_matrix_limit: MAX_VIDEO_PIXELS,
        video_frame_rate_limit: MAX_VIDEO_FRAME_RATE,
      },
    },
  };
}
