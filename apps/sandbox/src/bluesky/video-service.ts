import { randomUUID } from 'node:crypto';
import { createOkResponse, type FakeResponse } from '../core/http-messages.ts';
import type { MediaFile } from '../core/media-file.ts';
import { readVideoStream } from '../core/video-stream.ts';
import type { BlueskyAccount } from './account.ts';
import type { BlobRef } from './lexicon.ts';
import { createRejection } from './responses.ts';

const CONTAINER_TYPES = new Set(['video/mp4', 'video/quicktime', 'video/webm']);
const MAX_DURATION_SECONDS = 600;

interface VideoJob {
  readonly jobId: string;
  readonly account: BlueskyAccount;
  readonly file: MediaFile;
  readonly fails: boolean;
  remainingPolls: number;
  /** Stored on the PDS once. The job outlives it. */
  blob?: BlobRef;
}

/** The service that processes a video and then puts it on the account's PDS. */
export class VideoService {
  readonly #byId = new Map<string, VideoJob>();
  readonly #byContent = new Map<string, VideoJob>();

  /** Every `canUpload: false` has status 401. */
  getUploadLimits({ settings }: BlueskyAccount): FakeResponse {
    return settings.videoDenial
      ? { status: 401, body: { canUpload: false, ...settings.videoDenial } }
      : createOkResponse({ canUpload: true, remainingDailyVideos: 25, remainingDailyBytes: 10_000_000_000 });
  }

  upload(account: BlueskyAccount, file: MediaFile): FakeResponse {
    if (account.settings.videoDenial) return this.getUploadLimits(account);
    const contentKey = `${account.did} ${file.sha256}`;
    const existingJob = this.#byContent.get(contentKey);
    if (existingJob && !existingJob.fails) {
      return {
        status: 409,
        body: { ...advanceJob(existingJob), error: 'already_exists', message: 'Video already processed' },
      };
    }
    const isTooLong = (readVideoStream(file.bytes)?.durationSeconds ?? 0) > MAX_DURATION_SECONDS;
    const fails = account.settings.processingFails || isTooLong || !CONTAINER_TYPES.has(file.mimeType);
    const job = { jobId: randomUUID(), account, file, fails, remainingPolls: account.settings.processingPolls };
    this.#byId.set(job.jobId, job);
    this.#byContent.set(contentKey, job);
    return createOkResponse({ jobId: job.jobId, did: account.did, state: 'JOB_STATE_CREATED' });
  }

  getJobStatus(jobId: string): FakeResponse {
    const job = this.#byId.get(jobId);
    if (!job) throw createRejection(404, 'NotFound', 'Job not found');
    return createOkResponse({ jobStatus: advanceJob(job) });
  }

  findOwner(jobId: string): BlueskyAccount | undefined {
    return this.#byId.get(jobId)?.account;
  }
}

function advanceJob(job: VideoJob): object {
  const ids = { jobId: job.jobId, did: job.account.did };
  if (job.remainingPolls-- > 0) return { ...ids, state: 'JOB_STATE_ENCODING', progress: 50 };
  const { settings, blobs } = job.account;
  if (job.fails) {
    const failureCode = settings.videoFailureCode;
    return { ...ids, state: 'JOB_STATE_FAILED', failureCode, error: 'The video could not be processed' };
  }
  // The service transcodes every container to MP4.
  job.blob ??= blobs.add({ ...job.file, mimeType: 'video/mp4' });
  return { ...ids, state: 'JOB_STATE_COMPLETED', blob: job.blob };
}
