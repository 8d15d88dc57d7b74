import { computeDigest } from '@tgmirror/base';
import type { Post } from '@tgmirror/post';
import { type FileRef, formatRef } from '@tgmirror/telegram';

/** Identifies an image among those of its post. An edit that replaces the image changes it. */
export const computeImageId = ({ key }: FileRef): string => computeDigest([key]);

export const formatThumbnailPath = ({ chatId, messageId }: Post, image: FileRef): string =>
  `/page/thumbnails/${formatRef(chatId, messageId)}?file=${computeImageId(image)}`;

/** The image or the video's still for each item of `post`, with the keys of the files that the item can be sent as. */
export function listImages(post: Post): { image: FileRef; keys: string[] }[] {
  return post.items.flatMap((item) => {
    if (item.kind === 'unsupported') return [];
    const image = item.kind === 'image' ? item.file : item.still;
    return image ? { image, keys: [item.file, image, ...(item.smaller ?? [])].map(({ key }) => key) } : [];
  });
}
