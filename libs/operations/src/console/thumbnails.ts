import { createThumbnail } from '@tgmirror/media';
import type { OperationContext } from '../context.ts';
import { getPost } from './post-view.ts';
import { computeImageId, listImages } from './thumbnail-path.ts';

/** The console displays a thumbnail 80 to 160 CSS pixels wide. */
const THUMBNAIL_WIDTH = 320;

export interface ThumbnailSelector {
  chat: number;
  message: number;
  /** The result of `computeImageId`. */
  file?: string;
}

/** A small JPEG of one image of a stored post, or undefined if it has no such image or the file is unavailable. */
export async function getThumbnail(
  context: OperationContext,
  selector: ThumbnailSelector,
): Promise<Buffer | undefined> {
  const message = context.store.telegram.messages.find(selector.chat, selector.message);
  const images = message ? listImages(getPost(context, message)) : [];
  const file = images.find(({ image }) => computeImageId(image) === selector.file)?.image;
  await using temporaryFiles = context.temporaryStorage.createScope();
  const download = file && (await context.mirroring.publishStore.readMedia(file, temporaryFiles));
  return download?.kind === 'file' ? await createThumbnail(download, THUMBNAIL_WIDTH) : undefined;
}
