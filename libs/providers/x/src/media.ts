import { DAY, type FileContent, getContentSize, MINUTE, SECOND } from '@tgmirror/base';
import type { FormFile } from '@tgmirror/http';
import type { MediaFile } from '@tgmirror/media';
import {
  mapSuccess,
  type Outcome,
  type ProcessingStatus,
  type SendGuard,
  sanitizeServerMessage,
  toSuccess,
  type Upload,
  type UploadOptions,
  waitForProcessing,
} from '@tgmirror/provider-sdk';
import * as z from 'zod';
import { type ApiRequest, NETWORK_LABEL, type XClient } from './client.ts';
import { idSchema } from './post.ts';

const UPLOAD_PATH = '/2/media/upload';
const CHUNK_BYTES = 4_000_000;
const UPLOAD_TIMEOUT_MS = 2 * MINUTE;

/** Prevents a busy loop when `check_after_secs` is 0. */
const MIN_POLL_INTERVAL_MS = 100;

const mediaSchema = z
  .object({
    data: z.object({
      id: idSchema,
      media_key: z.string().optional(),
      expires_after_secs: z.number().optional(),
      processing_info: z
        .object({
          state: z.string(),
          check_after_secs: z.number().optional(),
          error: z.object({ message: z.string().optional() }).optional(),
        })
        .optional(),
    }),
  })
  .transform(({ data }) => data);

type Media = z.output<typeof mediaSchema>;

/** A response whose data is unused. It may be empty, but `errors` without `data` is a failure. */
const acknowledgementSchema = z
  .object({ data: z.unknown().optional(), errors: z.array(z.unknown()).optional() })
  .refine(({ data, errors }) => data || !errors?.length)
  .optional();

/** Uploads one file: in one request if it is a still image, otherwise in chunks. */
export class Uploader {
  readonly #api: XClient;
  readonly #sendGuard: SendGuard;
  readonly #options: UploadOptions;

  constructor(client: XClient, sendGuard: SendGuard, options: UploadOptions = {}) {
    this.#api = client;
    this.#sendGuard = sendGuard;
    this.#options = options;
  }

  /** Resolves when the file is processed and has its alt text. */
  async upload(file: MediaFile, alt: string | undefined): Promise<Outcome<Upload>> {
    const startedAt = this.#api.clock.now();
    const sent = await this.#send(file);
    if (sent.kind !== 'done') return sent;
    const { id, media_key: key, expires_after_secs: ttlSeconds } = sent.value;
    const ready = await this.#waitForProcessing(sent.value);
    if (ready.kind !== 'done') return ready;
    const expiresAt = startedAt + (ttlSeconds === undefined ? DAY : ttlSeconds * SECOND);
    const upload: Upload = { id, expiresAt, ...(key && { meta: { key } }) };
    if (!alt) return toSuccess(upload);
    const json = { id, metadata: { alt_text: { text: alt } } };
    return mapSuccess(await this.#post({ path: '/2/media/metadata', json }, acknowledgementSchema), () => upload);
  }

  #send(file: MediaFile): Promise<Outcome<Media>> {
    if (file.kind === 'video') return this.#sendChunks(file, 'tweet_video');
    if (file.animated && file.mimeType === 'image/gif') return this.#sendChunks(file, 'tweet_gif');
    const form = { media_category: 'tweet_image', media: toFormFile(file, file.mimeType) };
    return this.#post({ path: UPLOAD_PATH, form }, mediaSchema);
  }

  async #sendChunks(file: MediaFile, category: string): Promise<Outcome<Media>> {
    const size = getContentSize(file);
    const json = { media_type: file.mimeType, total_bytes: size, media_category: category };
    const initialized = await this.#post({ path: `${UPLOAD_PATH}/initialize`, json }, mediaSchema);
    if (initialized.kind !== 'done') return initialized;
    const path = `${UPLOAD_PATH}/${initialized.value.id}`;
    for (let index = 0; index * CHUNK_BYTES < size; index++) {
      const range = { start: index * CHUNK_BYTES, end: Math.min(size, (index + 1) * CHUNK_BYTES) };
      const form = { segment_index: String(index), media: { ...toFormFile(file, 'application/octet-stream'), range } };
      const appended = await this.#post({ path: `${path}/append`, form }, acknowledgementSchema);
      if (appended.kind !== 'done') return appended;
    }
    const finished = await this.#post({ path: `${path}/finalize` }, mediaSchema);
    return mapSuccess(finished, (media) => ({ ...initialized.value, ...media }));
  }

  #waitForProcessing(media: Media): Promise<Outcome<Media>> {
    const call: ApiRequest = { method: 'GET', path: UPLOAD_PATH, query: { command: 'STATUS', media_id: media.id } };
    const pollStatus = async (): Promise<ProcessingStatus<Media>> => {
      const status = await this.#api.call(call, { intent: 'upload', schema: mediaSchema });
      return status.kind === 'done' ? toProcessingState(status.value) : status;
    };
    return waitForProcessing(toProcessingState(media), pollStatus, {
      ...this.#options,
      network: NETWORK_LABEL,
      clock: this.#api.clock,
    });
  }

  #post<T>(call: Omit<ApiRequest, 'method'>, schema: z.ZodType<T>): Promise<Outcome<T>> {
    return this.#api.call(
      {
        ...call,
        method: 'POST',
        timeoutMs: UPLOAD_TIMEOUT_MS,
        sendGuard: this.#sendGuard,
        signal: this.#options.signal,
      },
      { intent: 'upload', schema },
    );
  }
}

function toProcessingState(media: Media): ProcessingStatus<Media> {
  const { state = 'succeeded', check_after_secs: seconds = 1, error } = media.processing_info ?? {};
  if (state === 'succeeded') return toSuccess(media);
  if (state !== 'failed') return { kind: 'processing', checkAfterMs: Math.max(seconds * SECOND, MIN_POLL_INTERVAL_MS) };
  return {
    kind: 'refused',
    reason: `X could not process the file: ${sanitizeServerMessage(error?.message ?? 'no reason given')}`,
  };
}

const toFormFile = (content: FileContent, mimeType: string): FormFile => ({ ...content, mimeType, name: 'media' });
