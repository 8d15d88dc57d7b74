import * as z from 'zod';
import { createOkResponse, type FakeResponse, type Fields } from '../core/http-messages.ts';
import { MediaFileStore } from '../core/media-file.ts';
import { parseOrReject } from '../core/validate.ts';
import type { Upload, UploadCategory, XAccount } from './account.ts';
import { createInvalidRequest } from './responses.ts';
import { findVideoError } from './video-rules.ts';

const MB = 2 ** 20;
const MAX_IMAGE_SIDE = 8192;
const LIFETIME_SECONDS = 86_400;
const CATEGORIES = {
  tweet_image: { prefix: 3, maxBytes: 5 * MB, types: /^image\/(jpeg|png|gif|webp)$/ },
  tweet_gif: { prefix: 16, maxBytes: 15 * MB, types: /^image\/gif$/ },
  tweet_video: { prefix: 7, maxBytes: 512 * MB, types: /^video\/(mp4|quicktime)$/ },
};

const bytes = z.instanceof(Buffer);
const simpleSchema = z.object({ media: bytes, media_category: z.literal('tweet_image') });
const initializeSchema = z.object({
  media_type: z.string(),
  total_bytes: z.int().min(1),
  media_category: z.enum(['tweet_image', 'tweet_gif', 'tweet_video']),
});
const appendSchema = z.object({
  media: bytes.refine((chunk) => chunk.length <= 8 * MB, 'The segment is too large'),
  segment_index: z.coerce.number().int().min(0).max(9999),
});
const metadataSchema = z.strictObject({
  id: z.string(),
  metadata: z.object({
    alt_text: z.object({ text: z.string().refine((text) => [...text].length <= 1000, 'Too long') }).optional(),
    sensitive_media_warning: z.record(z.string(), z.boolean()).optional(),
  }),
});

/** X's media endpoints. */
export class UploadStore {
  readonly #byId = new Map<string, Upload>();
  readonly #mediaFiles = new MediaFileStore();

  constructor(
    private readonly now: () => number,
    private readonly nextId: () => string,
  ) {}

  uploadSimple(account: XAccount, body: Fields): FakeResponse {
    const { media, media_category } = parseOrReject(simpleSchema, body, createInvalidRequest);
    const upload = this.#createUpload(account, media_category, media.length);
    upload.segments.push(media);
    return this.finalize(account, upload.id);
  }

  initialize(account: XAccount, body: Fields): FakeResponse {
    const { media_type, media_category, total_bytes } = parseOrReject(initializeSchema, body, createInvalidRequest);
    if (!CATEGORIES[media_category].types.test(media_type)) throw createInvalidRequest('media type unrecognized.');
    return createUploadResponse(this.#createUpload(account, media_category, total_bytes));
  }

  append(account: XAccount, id: string, body: Fields): FakeResponse {
    const upload = this.#requireUpload(account, id);
    const { media, segment_index } = parseOrReject(appendSchema, body, createInvalidRequest);
    if (upload.file) throw createInvalidRequest('The upload is already finalized.');
    upload.segments[segment_index] = media;
    return createOkResponse({ data: { expires_at: upload.expiresAt } });
  }

  finalize(account: XAccount, id: string): FakeResponse {
    const upload = this.#requireUpload(account, id);
    if (upload.file) return createUploadResponse(upload);
    const fileBytes = Buffer.concat(upload.segments.flat());
    if (fileBytes.length !== upload.totalBytes)
      throw createInvalidRequest('Segments do not add up to provided total file size.');
    const file = this.#mediaFiles.store(fileBytes);
    if (!CATEGORIES[upload.category].types.test(file.mimeType)) throw createInvalidRequest('media type unrecognized.');
    if (Math.max(file.width ?? 0, file.height ?? 0) > MAX_IMAGE_SIDE)
      throw createInvalidRequest('Image dimensions must be <= 8192x8192');
    upload.file = file;
    upload.segments = [];
    upload.state = upload.category === 'tweet_image' ? 'succeeded' : 'pending';
    return createUploadResponse(upload);
  }

  getStatus(account: XAccount, id: string): FakeResponse {
    const upload = this.#requireUpload(account, id);
    if (isProcessing(upload)) {
      const outcome = account.settings.processingFails || findProcessingError(upload) ? 'failed' : 'succeeded';
      upload.state = upload.remainingPolls-- > 0 ? 'in_progress' : outcome;
    }
    return createUploadResponse(upload);
  }

  setMetadata(account: XAccount, body: Fields): FakeResponse {
    const { id, metadata } = parseOrReject(metadataSchema, body, createInvalidRequest);
    const upload = this.#requireUpload(account, id);
    upload.alt = metadata.alt_text?.text ?? upload.alt;
    upload.sensitive ||= Object.values(metadata.sensitive_media_warning ?? {}).includes(true);
    return createOkResponse({ data: { id, associated_metadata: metadata } });
  }

  /** Returns snapshots of the uploads for `ids`. Throws a 400 unless all can be attached to one post. */
  getUploads(account: XAccount, ids: string[]): Upload[] {
    const uploads = ids.map((id) => ({ ...this.#requireUpload(account, id) }));
    const isInvalidCombination = uploads.length > 1 && uploads.some(({ category }) => category !== 'tweet_image');
    if (isInvalidCombination || uploads.some(({ state }) => state !== 'succeeded'))
      throw createInvalidRequest('Your media IDs are invalid.');
    return uploads;
  }

  /** Expires every media id now. */
  expire(): void {
    this.#byId.clear();
  }

  #createUpload(account: XAccount, category: UploadCategory, totalBytes: number): Upload {
    const { prefix, maxBytes } = CATEGORIES[category];
    if (totalBytes > maxBytes) throw createInvalidRequest(`File size exceeds ${maxBytes} bytes.`);
    const id = this.nextId();
    const upload: Upload = {
      id,
      key: `${prefix}_${id}`,
      account,
      category,
      totalBytes,
      expiresAt: this.now() + LIFETIME_SECONDS * 1000,
      segments: [],
      file: undefined,
      state: 'open',
      remainingPolls: account.settings.processingPolls,
      alt: '',
      sensitive: false,
    };
    this.#byId.set(id, upload);
    return upload;
  }

  #requireUpload(account: XAccount, id: string): Upload {
    const upload = this.#byId.get(id);
    if (upload?.account !== account || upload.expiresAt <= this.now())
      throw createInvalidRequest('Your media IDs are invalid.');
    return upload;
  }
}

const isProcessing = ({ state }: Upload): boolean => state === 'pending' || state === 'in_progress';

const findProcessingError = ({ file, category }: Upload): string | undefined =>
  file && category === 'tweet_video' ? findVideoError(file.bytes) : undefined;

function createUploadResponse(upload: Upload): FakeResponse {
  const { id, key, state, file, category } = upload;
  const message = state === 'failed' ? findProcessingError(upload) : undefined;
  const error = message && { code: 1, name: 'InvalidMedia', message };
  const progress = { state, check_after_secs: isProcessing(upload) ? 1 : undefined, error };
  const processing_info = file && category !== 'tweet_image' ? progress : undefined;
  return createOkResponse({
    data: { id, media_key: key, size: file?.bytes.length, expires_after_secs: LIFETIME_SECONDS, processing_info },
  });
}
