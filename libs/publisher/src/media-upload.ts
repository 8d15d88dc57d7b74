import { MINUTE, type TemporaryFiles, type TemporaryStorage } from '@tgmirror/base';
import { type ConversionCache, fitMedia, type MediaFile, type MediaLimits } from '@tgmirror/media';
import type { PartMedia } from '@tgmirror/post';
import type { Upload, UploadOptions } from '@tgmirror/provider-sdk';
import type { MediaFailure, PublishTask } from '@tgmirror/publication';
import type { PublishSession } from './publish-session.ts';

export type UploadResult = { kind: 'ready'; upload: Upload } | MediaFailure;

/** Like an outage, a cancellation counts no failure. */
const CANCELLED: UploadResult = { kind: 'later', reason: 'The upload was cancelled', outage: true };

export interface MediaTransfer {
  session: PublishSession;
  task: PublishTask;
  item: PartMedia;
  limits: MediaLimits;
  /** For a provider with `attachesFiles`. */
  retainedFiles?: TemporaryFiles;
}

export interface TransferResources {
  temporaryStorage: TemporaryStorage;
  conversionCache: ConversionCache;
}

/**
 * Downloads, fits and uploads one file. It holds its part of the budget and its temporary files only until the network
 * has the bytes, since processing can take minutes.
 */
export async function transferMedia(
  transfer: MediaTransfer,
  resources: TransferResources,
  cancellation: AbortSignal,
  // An item of this type is its part's only attachment.
  allowsVideo = transfer.item.file.mimeType === 'image/gif',
): Promise<UploadResult> {
  const { session, task, item, limits, retainedFiles } = transfer;
  const { temporaryStorage, conversionCache: cache } = resources;
  await using scope = temporaryStorage.createScope(cancellation, session.stopSignal);
  const { signal } = scope;
  await using temporaryFiles = temporaryStorage.createScope(signal);
  try {
    const budgetGroup = `${session.claim.lease.name} ${task.post.chatId}`;
    await temporaryStorage.reserve(temporaryFiles, item.file.size, budgetGroup);
    if (!session.canSend()) return CANCELLED;
    const endPreparation = await session.writeBuffer.startPreparation(task.id);
    temporaryFiles.defer(endPreparation);
    const download = await session.store.readMedia(item.file, temporaryFiles);
    signal.throwIfAborted();
    if (download.kind !== 'file') return download;
    const fitted = await fitMedia(download, item.kind, limits, { temporaryFiles, file: item.file, cache, allowsVideo });
    signal.throwIfAborted();
    if (fitted.kind !== 'fitted') return { ...fitted, kind: 'unavailable' };
    const onProcessing = (): void => void temporaryFiles[Symbol.asyncDispose]();
    const result = await uploadFile(session, fitted.file, item, {
      signal,
      temporaryFiles,
      retainedFiles,
      onProcessing,
    });
    if (signal.aborted && result.kind !== 'ready') return CANCELLED;
    if (result.kind !== 'unavailable' || fitted.file.kind === item.kind) return result;
    // An account that cannot upload video can still show the GIF as an image.
    await temporaryFiles[Symbol.asyncDispose]();
    return await transferMedia(transfer, resources, cancellation, false);
  } catch (error) {
    if (signal.aborted) return CANCELLED;
    throw error;
  }
}

export async function uploadFile(
  session: PublishSession,
  file: MediaFile,
  item: Pick<PartMedia, 'alt' | 'loops'>,
  options?: UploadOptions,
): Promise<UploadResult> {
  const outcome = await session.provider.upload(file, item, session.canSend, options);
  if (outcome.kind === 'done') return { kind: 'ready', upload: outcome.value };
  if (outcome.kind === 'refused') return { kind: 'unavailable', reason: outcome.reason };
  if (outcome.kind === 'wait' && outcome.scope === 'uploads') {
    return { kind: 'delayed', reason: outcome.reason, until: outcome.until ?? session.now() + MINUTE };
  }
  session.suspendOnAccountFailure(outcome);
  return { kind: 'failed', failure: outcome };
}
