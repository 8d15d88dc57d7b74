import type { Message } from '@grammyjs/types';
import { type FakeResponse, type Fields, RequestRejection } from '../core/http-messages.ts';
import type { FakeChat } from '../telegram/chat.ts';
import type { DemoChannel } from './demo-channel.ts';

const MAX_ALBUM_IMAGES = 10;
const MAX_PHOTO_DIMENSION = 2560;

/** Creates a rejection whose `error` the page displays verbatim. */
export const createErrorResponse = (status: number, error: string): RequestRejection =>
  new RequestRejection({ status, body: { error } });

/** Posts the submitted form as a text, a photo, or an album with the caption on its first message. */
export async function postDraft(channel: FakeChat, form: Fields): Promise<FakeResponse> {
  const files = [form.images].flat().filter((file) => Buffer.isBuffer(file));
  if (files.length > MAX_ALBUM_IMAGES)
    throw createErrorResponse(
      400,
      `An album can have at most ${MAX_ALBUM_IMAGES} images, but ${files.length} are attached.`,
    );
  const text = parseDraftText(form, files.length > 0);
  const photos = await Promise.all(files.map(convertToPhoto));
  if (photos.length > 1) channel.postAlbum(photos.map((photo, index) => ({ photo, text: index ? '' : text })));
  else channel.post({ text, photo: photos[0] });
  return { status: 201, body: {} };
}

/** Replaces the text or caption of a post. */
export function editDraft(channel: FakeChat, id: string, form: Fields): FakeResponse {
  const message = getMessage(channel, id);
  channel.edit(message, parseDraftText(form, message.text === undefined));
  return { status: 200, body: {} };
}

export function deletePost(channel: DemoChannel, id: string): FakeResponse {
  channel.deletePost(getMessage(channel.chat, id).message_id);
  return { status: 200, body: {} };
}

function getMessage(channel: FakeChat, id: string): Message {
  const message = channel.find(Number(id));
  if (!message) throw createErrorResponse(404, `Post ${id} does not exist in the channel.`);
  return message;
}

function parseDraftText(form: Fields, isCaption: boolean): string {
  const text = typeof form.text === 'string' ? form.text.replaceAll('\r\n', '\n').trim() : '';
  const [textKind, maxLength] = isCaption ? ['caption', 1024] : ['post', 4096];
  if (!text && !isCaption) throw createErrorResponse(400, 'The post is empty. Enter text or attach an image.');
  if (text.length > maxLength)
    throw createErrorResponse(
      400,
      `The ${textKind} has ${text.length} characters, but Telegram allows at most ${maxLength}.`,
    );
  return text;
}

/** Converts `file` as Telegram converts a photo: to an auto-oriented JPEG of bounded dimensions. */
async function convertToPhoto(file: Buffer): Promise<Buffer> {
  const { default: sharp } = await import('sharp');
  try {
    const resized = sharp(file)
      .rotate()
      .resize(MAX_PHOTO_DIMENSION, MAX_PHOTO_DIMENSION, { fit: 'inside', withoutEnlargement: true });
    return await resized.flatten({ background: 'white' }).jpeg().toBuffer();
  } catch {
    throw createErrorResponse(400, 'An attached file is not an image. Attach JPEG, PNG, WebP or GIF files.');
  }
}
