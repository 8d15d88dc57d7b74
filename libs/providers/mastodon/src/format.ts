import type { Format } from '@tgmirror/post';
import { type Outcome, toSuccess } from '@tgmirror/provider-sdk';
import * as z from 'zod';
import type { MastodonClient } from './client.ts';
import { escalateRejection, hasStatus } from './failures.ts';
import { createLengthRules } from './length.ts';
import { detectSoftware, type Software } from './software.ts';

const MIB = 2 ** 20;
/** Mastodon enforces this limit, but does not report it. */
const MAX_GIF_PIXELS = 1280 * 720;
const IMAGE_TYPES = ['image/jpeg', 'image/png', 'image/gif', 'image/webp'];
const VIDEO_TYPES = ['video/mp4', 'video/webm', 'video/quicktime'];

/** Forks omit limits, or report them as 0 or null. Upstream Mastodon's limits then apply. */
const optionalLimit = z.number().positive().optional().catch(undefined);

const instanceSchema = z.object({
  version: z.string(),
  source_url: z.string().nullish(),
  /** Pleroma's and Akkoma's names for the limits in `configuration`. */
  max_toot_chars: optionalLimit,
  upload_limit: optionalLimit,
  description_limit: optionalLimit,
  configuration: z
    .object({
      statuses: z
        .object({
          max_characters: optionalLimit,
          max_media_attachments: optionalLimit,
          characters_reserved_per_url: optionalLimit,
        })
        .prefault({}),
      media_attachments: z
        .object({
          image_size_limit: optionalLimit,
          image_matrix_limit: optionalLimit,
          video_size_limit: optionalLimit,
          video_matrix_limit: optionalLimit,
          video_frame_rate_limit: optionalLimit,
          description_limit: optionalLimit,
          supported_mime_types: z.array(z.string()).nullish(),
        })
        .prefault({}),
    })
    .prefault({}),
});

type Instance = z.output<typeof instanceSchema>;

export interface ServerInfo {
  software: Software;
  format: Format;
}

/** The software and the limits that the server reports. */
export async function fetchServerInfo(client: MastodonClient): Promise<Outcome<ServerInfo>> {
  const v2 = await client.send({ method: 'GET', path: '/api/v2/instance' });
  const instance = hasStatus(v2, 404)
    ? await client.get('/api/v1/instance', instanceSchema)
    : client.parseResponse(v2, 'read', instanceSchema);
  if (instance.kind !== 'done') return escalateRejection(instance);
  const software = detectSoftware(instance.value.version, instance.value.source_url);
  return toSuccess({ software, format: await createFormat(instance.value, software) });
}

async function createFormat(instance: Instance, software: Software): Promise<Format> {
  const { statuses, media_attachments: media } = instance.configuration;
  const maxLength = statuses.max_characters ?? instance.max_toot_chars ?? 500;
  const filterSupported = (types: string[]): string[] =>
    types.filter((type) => media.supported_mime_types?.includes(type) ?? true);
  return {
    provider: 'mastodon',
    ...(await createLengthRules(software, maxLength, statuses.characters_reserved_per_url ?? 23)),
    links: 'inline',
    strictAutolinking: true,
    mentions: 'link',
    contentWarnings: true,
    linkCards: false,
    ownLinks: true,
    maxImages: statuses.max_media_attachments ?? 4,
    maxAltLength: media.description_limit ?? instance.description_limit ?? 1500,
    media: {
      image: {
        maxBytes: media.image_size_limit ?? instance.upload_limit ?? 16 * MIB,
        maxPixels: media.image_matrix_limit ?? 33_177_600,
        maxGifPixels: MAX_GIF_PIXELS,
        mimeTypes: filterSupported(IMAGE_TYPES),
      },
      video: {
        maxBytes: media.video_size_limit ?? instance.upload_limit ?? 99 * MIB,
        maxPixels: media.video_matrix_limit ?? 8_294_400,
        maxFrameRate: media.video_frame_rate_limit ?? 120,
        mimeTypes: filterSupported(VIDEO_TYPES),
      },
    },
  };
}
