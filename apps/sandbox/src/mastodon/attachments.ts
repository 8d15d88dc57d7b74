import { createOkResponse, type FakeResponse, type Fields } from '../core/http-messages.ts';
import { getMediaKind, type MediaFile, MediaFileStore } from '../core/media-file.ts';
import { readVideoStream } from '../core/video-stream.ts';
import type { Attachment, MastodonAccount } from './account.ts';
import { MAX_VIDEO_FRAME_RATE, MAX_VIDEO_PIXELS, type MastodonLimits } from './instance.ts';
import { createRejection, createUnprocessable } from './responses.ts';

const MAX_GIF_PIXELS = 921_600;
const UNATTACHED_LIFETIME_MS = 86_400_000;

/** The server's uploads, and the rules for attaching them. */
export class AttachmentStore {
  readonly #byId = new Map<string, Attachment>();
  readonly #mediaFiles = new MediaFileStore();

  constructor(
    private readonly limits: MastodonLimits,
    private readonly now: () => number,
    private readonly nextId: () => string,
  ) {}

  /** With `background`, as in the v2 API, a video is processed after the response. Akkoma responds 202 regardless. */
  upload(account: MastodonAccount, body: Fields, background: boolean): FakeResponse {
    if (!Buffer.isBuffer(body.file)) throw createUnprocessable("Validation failed: File can't be blank");
    const file = this.#mediaFiles.store(body.file);
    this.#checkFile(file);
    const isAkkoma = this.limits.software === 'akkoma';
    const isAsync = background && !isAkkoma && getMediaKind(file) === 'video';
    const attachment: Attachment = {
      id: this.nextId(),
      account,
      file,
      uploadedAt: this.now(),
      description: this.checkDescription(body.description),
      state: isAsync ? 'processing' : 'ready',
      remainingPolls: account.settings.processingPolls,
      statusId: undefined,
    };
    this.#byId.set(attachment.id, attachment);
    return { status: isAsync || (background && isAkkoma) ? 202 : 200, body: toAttachmentJson(attachment) };
  }

  poll(account: MastodonAccount, id: string): FakeResponse {
    const attachment = this.#requireUnattached(account, id);
    if (attachment.state === 'processing' && attachment.remainingPolls-- <= 0) {
      attachment.state = account.settings.processingFails ? 'failed' : 'ready';
    }
    if (attachment.state === 'failed') throw createUnprocessable('Error processing thumbnail for uploaded media');
    return { status: attachment.state === 'ready' ? 200 : 206, body: toAttachmentJson(attachment) };
  }

  updateDescription(account: MastodonAccount, id: string, body: Fields): FakeResponse {
    const attachment = this.#requireUnattached(account, id);
    attachment.description = this.checkDescription(body.description);
    return createOkResponse(toAttachmentJson(attachment));
  }

  /** Returns the uploads for `ids`. Throws a 422 unless all can be attached to a new status, or to `statusId`. */
  getAttachments(account: MastodonAccount, ids: string[], statusId?: string): Attachment[] {
    const { maxAttachments } = this.limits;
    if (ids.length > maxAttachments) throw createUnprocessable(`Cannot attach more than ${maxAttachments} files`);
    const attachments = ids.map((id) => {
      const attachment = this.#find(account, id);
      if (attachment && (attachment.statusId ?? statusId) === statusId) return attachment;
      throw createUnprocessable(`Media ${id} not found or already attached to another post`);
    });
    if (attachments.length > 1 && attachments.some(({ file }) => getMediaKind(file) === 'video')) {
      throw createUnprocessable('Cannot attach a video to a post that already contains images');
    }
    if (attachments.some(({ state }) => state !== 'ready')) {
      throw createUnprocessable('Cannot attach files that have not finished processing. Try again in a moment!');
    }
    return attachments;
  }

  checkDescription(input: unknown): string {
    const description = String(input ?? '');
    if ([...description].length <= this.limits.descriptionLimit) return description;
    throw createUnprocessable('Validation failed: Description is too long');
  }

  /** Removes unattached uploads now, as the server does after a day. */
  purge(): void {
    for (const [id, { statusId }] of this.#byId) if (!statusId) this.#byId.delete(id);
  }

  #find(account: MastodonAccount, id: string): Attachment | undefined {
    const attachment = this.#byId.get(id);
    if (attachment?.account !== account) return undefined;
    return attachment.statusId || this.now() - attachment.uploadedAt < UNATTACHED_LIFETIME_MS ? attachment : undefined;
  }

  #requireUnattached(account: MastodonAccount, id: string): Attachment {
    const attachment = this.#find(account, id);
    if (!attachment || attachment.statusId) throw createRejection(404);
    return attachment;
  }

  #checkFile(file: MediaFile): void {
    const { mimeTypes, imageBytes, videoBytes, imagePixels } = this.limits;
    const { mimeType, bytes, width = 0, height = 0 } = file;
    const kind = getMediaKind(file);
    if (!mimeTypes.includes(mimeType)) throw createUnprocessable('Validation failed: File content type is invalid');
    if (bytes.length > (kind === 'video' ? videoBytes : imageBytes)) {
      throw createUnprocessable('Validation failed: File file size is too large');
    }
    if (width * height > (kind === 'gif' ? MAX_GIF_PIXELS : imagePixels)) {
      throw createUnprocessable(`${width}x${height} images are not supported`);
    }
    const video = readVideoStream(bytes);
    if (video && video.width * video.height > MAX_VIDEO_PIXELS)
      throw createUnprocessable(`${video.width}x${video.height} videos are not supported`);
    if (video && Math.floor(video.frameRate) > MAX_VIDEO_FRAME_RATE)
      throw createUnprocessable(`${Math.floor(video.frameRate)}fps videos are not supported`);
  }
}

/** Serializes the API's MediaAttachment entity. */
export function toAttachmentJson({ id, account, file, state, description }: Attachment): object {
  return {
    id,
    type: { image: 'image', gif: 'gifv', video: 'video' }[getMediaKind(file)],
    url: state === 'ready' ? `${account.url}/media/${id}` : null,
    description: description || null,
    meta: { original: { width: file.width, height: file.height } },
  };
}
