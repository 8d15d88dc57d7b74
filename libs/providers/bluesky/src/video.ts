import { randomBytes } from 'node:crypto';
import { appendFile, writeFile } from 'node:fs/promises';
import { type Clock, getContentSize, MINUTE, readContent, SECOND, streamContent } from '@tgmirror/base';
import type { MediaFile } from '@tgmirror/media';
import {
  mapSuccess,
  type Outcome,
  type ProcessingStatus,
  parseResponseBody,
  type SendGuard,
  toSuccess,
  UPLOAD_CANCELLED,
  type UploadOptions,
  waitForProcessing,
} from '@tgmirror/provider-sdk';
import * as z from 'zod';
import type { BlueskyAccount } from './account-schema.ts';
import { type BlobRef, type BlobUploader, blobRefSchema } from './blobs.ts';
import type { Login } from './login.ts';
import type { Session } from './session.ts';
import { classifyVideoError } from './video-errors.ts';
import type { XrpcClient, XrpcRequest } from './xrpc-client.ts';

const BLUESKY_VIDEO_SERVICE = 'https://video.bsky.app';
const SERVICE_TOKEN_TTL_MS = 30 * MINUTE;
const POLL_INTERVAL_MS = SECOND;

/** A post can embed only MP4. The video service converts the other types. */
const MP4 = 'video/mp4';
const EXTENSIONS = new Map([
  [MP4, 'mp4'],
  ['video/quicktime', 'mov'],
  ['video/webm', 'webm'],
]);

const errorSchema = z.object({
  error: z.string().optional(),
  message: z.string().optional(),
  failureCode: z.string().optional(),
});

const uploadLimitsSchema = errorSchema.extend({ canUpload: z.boolean() });

const jobSchema = errorSchema.extend({
  jobId: z.string(),
  state: z.string().optional(),
  blob: blobRefSchema.optional(),
});

/** The lexicon wraps a job in `jobStatus`, but the service sometimes does not. */
const jobResponseSchema = z.union([
  z.object({ jobStatus: jobSchema }).transform(({ jobStatus }) => jobStatus),
  jobSchema,
]);

type Job = z.output<typeof jobSchema>;

const serviceAuthSchema = z.object({ token: z.string() });

/** These errors concern the service token, not the account. */
const TOKEN_ERROR = /^(?:invalid_token|missing_identity|missing_token)\b/;

interface VideoDeps {
  session: Session;
  xrpc: XrpcClient;
  blobs: BlobUploader;
  clock: Clock;
}

export function listVideoTypes({ url, video_url }: BlueskyAccount): string[] {
  return (video_url ?? getDefaultServiceUrl(url)) ? [...EXTENSIONS.keys()] : [MP4];
}

/** Changes the file's hash by appending an element that players skip: an EBML Void, or an ISO `free` box. */
async function appendRandomPadding(file: MediaFile, { temporaryFiles }: UploadOptions): Promise<MediaFile> {
  const header = file.mimeType === 'video/webm' ? Buffer.from([0xec, 0x88]) : Buffer.from('\0\0\0\x10free', 'latin1');
  const padding = Buffer.concat([header, randomBytes(8)]);
  if ('bytes' in file || !temporaryFiles) {
    return { ...file, bytes: Buffer.concat([await readContent(file, 0, getContentSize(file)), padding]) };
  }
  const path = temporaryFiles.createPath();
  await writeFile(path, streamContent(file), { signal: temporaryFiles.signal });
  await appendFile(path, padding);
  return { ...file, path, size: file.size + padding.length };
}

/** Uploads videos through a video service, if the account has one, so that a post never shows before its video. */
export class VideoUploader {
  readonly #deps: VideoDeps;
  readonly #configuredUrl: string | undefined;

  constructor(deps: VideoDeps, configuredUrl: string | undefined) {
    this.#deps = deps;
    this.#configuredUrl = configuredUrl;
  }

  async upload(file: MediaFile, sendGuard: SendGuard, options: UploadOptions = {}): Promise<Outcome<BlobRef>> {
    const { session, clock } = this.#deps;
    const login = await session.login();
    if (login.kind !== 'done') return login;
    const service = this.#getService(login.value);
    if (!service) return this.#uploadDirectly(file, sendGuard, options);

    // Avoids sending a file that the quota would reject. Any other failure is reported by the upload request.
    const limits = await this.checkLimits();
    if (limits.kind === 'wait') return limits;
    let job = await this.#submit(service, login.value, { file, sendGuard, signal: options.signal });
    if (job.kind !== 'done') return job;
    if (job.value.error === 'already_exists') {
      // The service deduplicates a video even after the PDS has deleted its blob with the last post that used it.
      const direct = await this.#uploadDirectly(file, sendGuard, options);
      if (direct.kind !== 'refused') return direct;
      job = await this.#submit(service, login.value, {
        file: await appendRandomPadding(file, options),
        sendGuard,
        signal: options.signal,
      });
      if (job.kind !== 'done') return job;
    }
    const { jobId, blob } = job.value;
    const pollStatus = async () => (sendGuard() ? this.#fetchProcessingState(service, jobId) : UPLOAD_CANCELLED);
    const first = blob ? toSuccess(blob) : await pollStatus();
    return waitForProcessing(first, pollStatus, { ...options, network: 'Bluesky', clock });
  }

  /** Whether the video service accepts an upload from the account now. */
  async checkLimits(): Promise<Outcome<void>> {
    const { session, xrpc, clock } = this.#deps;
    const login = await session.login();
    const service = login.kind === 'done' && this.#getService(login.value);
    if (!service) return mapSuccess(login, () => undefined);
    const nsid = 'app.bsky.video.getUploadLimits';
    const token = await this.#createToken(service, nsid);
    if (token.kind !== 'done') return token;

    const call = { method: 'GET', nsid, intent: 'read', schema: uploadLimitsSchema } as const;
    const result = await xrpc.send(service, token.value, call);
    // A denial has status 401.
    const limits = result.kind === 'response' ? parseResponseBody(result, uploadLimitsSchema).data : undefined;
    if (limits?.canUpload === false && !TOKEN_ERROR.test(limits.error ?? '')) {
      return classifyVideoError(limits, clock.now());
    }
    return limitToUploads(mapSuccess(xrpc.parseResponse(result, call), () => undefined));
  }

  #getService({ pds }: Login): string | undefined {
    return this.#configuredUrl ?? getDefaultServiceUrl(pds);
  }

  async #uploadDirectly(file: MediaFile, sendGuard: SendGuard, options: UploadOptions): Promise<Outcome<BlobRef>> {
    if (file.mimeType === MP4) return this.#deps.blobs.upload(file, sendGuard, options);
    return { kind: 'refused', reason: `Bluesky needs a video service to convert ${file.mimeType} (set video_url)` };
  }

  /** A token with which the holder can call `method` at `audienceUrl` in the account's name. */
  async #createToken(audienceUrl: string, method: string): Promise<Outcome<string>> {
    const { session, clock } = this.#deps;
    const outcome = await session.call({
      method: 'GET',
      nsid: 'com.atproto.server.getServiceAuth',
      query: {
        aud: `did:web:${new URL(audienceUrl).hostname}`,
        lxm: method,
        exp: String(Math.floor((clock.now() + SERVICE_TOKEN_TTL_MS) / SECOND)),
      },
      intent: 'read',
      schema: serviceAuthSchema,
    });
    return mapSuccess(outcome, ({ token }) => token);
  }

  async #submit(
    service: string,
    { did, pds }: Login,
    upload: { file: MediaFile; sendGuard: SendGuard; signal?: AbortSignal },
  ): Promise<Outcome<Job>> {
    // With this token, the service puts the processed video on the PDS.
    const token = await this.#createToken(pds, 'com.atproto.repo.uploadBlob');
    if (token.kind !== 'done') return token;
    const query = { did, name: `${randomBytes(8).toString('hex')}.${EXTENSIONS.get(upload.file.mimeType)}` };
    const nsid = 'app.bsky.video.uploadVideo';
    return this.#requestJob(service, token.value, { method: 'POST', nsid, query, ...upload });
  }

  async #fetchProcessingState(service: string, jobId: string): Promise<ProcessingStatus<BlobRef>> {
    const nsid = 'app.bsky.video.getJobStatus';
    const job = await this.#requestJob(service, undefined, { method: 'GET', nsid, query: { jobId } });
    if (job.kind !== 'done') return job;
    if (job.value.blob) return toSuccess(job.value.blob);
    if (job.value.state === 'JOB_STATE_FAILED') return classifyVideoError(job.value, this.#deps.clock.now());
    return { kind: 'processing', checkAfterMs: POLL_INTERVAL_MS };
  }

  async #requestJob(
    service: string,
    token: string | undefined,
    request: Omit<XrpcRequest<Job>, 'intent' | 'schema'>,
  ): Promise<Outcome<Job>> {
    const { xrpc, clock } = this.#deps;
    const call: XrpcRequest<Job> = { ...request, intent: 'upload', schema: jobResponseSchema };
    const result = await xrpc.send(service, token, call);
    const outcome = xrpc.parseResponse(result, call);
    if (result.kind !== 'response') return outcome;
    const job = parseResponseBody(result, jobResponseSchema).data;
    if (job?.error === 'already_exists') return toSuccess(job);
    // An account that cannot upload video (for example, without a confirmed email address) can still post.
    if (outcome.kind !== 'operator' && outcome.kind !== 'refused') return limitToUploads(outcome);
    const error = { error: `HTTP ${result.status}`, ...parseResponseBody(result, errorSchema).data };
    return classifyVideoError(error, clock.now());
  }
}

/** A rate limit of the video service does not concern posts without video. */
function limitToUploads<T>(outcome: Outcome<T>): Outcome<T> {
  return outcome.kind === 'wait' ? { ...outcome, scope: 'uploads' } : outcome;
}

/** Bluesky's video service works only for the accounts that Bluesky hosts. */
function getDefaultServiceUrl(pds: string): string | undefined {
  return /(?:^bsky\.social|\.bsky\.network)$/.test(new URL(pds).hostname) ? BLUESKY_VIDEO_SERVICE : undefined;
}
