import { UserError } from '@tgmirror/base';
import { Upload } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';
import { FILE_ID_PATTERN, type FileInput } from '../contracts/outbound.ts';

const MAX_PHOTO_MB = 10;
const MAX_FILE_MB = 50;
const MAX_PHOTO_DIMENSION_SUM = 10_000;
const MAX_PHOTO_RATIO = 20;
const PHOTO_NAME_PATTERN = /\.(jpe?g|png|webp)$/i;
const VIDEO_NAME_PATTERN = /\.(mp4|m4v|mov)$/i;

export type FileKind = 'photo' | 'video' | 'document';

/** Infers the kind from the file name's extension. A file id has none, and is treated as a photo. */
export function inferFileKind(file: FileInput): FileKind {
  if (typeof file === 'string' && FILE_ID_PATTERN.test(file)) return 'photo';
  const name = typeof file === 'string' ? file.replace(/[?#].*/, '') : file.name;
  if (PHOTO_NAME_PATTERN.test(name)) return 'photo';
  return VIDEO_NAME_PATTERN.test(name) ? 'video' : 'document';
}

/** Converts `file` to a Bot API parameter, and checks it against Telegram's limits for `kind`. */
export async function toInputFile(
  { config }: OperationContext,
  file: FileInput,
  kind: FileKind,
): Promise<Upload | string> {
  if (typeof file === 'string') return file;
  const isPhoto = kind === 'photo';
  const limitMb = isPhoto ? MAX_PHOTO_MB : MAX_FILE_MB;
  // A local Bot API server accepts larger files than fit in one request to tgmirror.
  const isLimited = isPhoto || !config.telegram.local_files_root;
  if (isLimited && Buffer.byteLength(file.base64, 'base64') > limitMb * 2 ** 20) {
    throw new UserError('too_large', `${file.name} is larger than the ${limitMb} MB that Telegram allows a ${kind}.`);
  }
  if (/[^\w+/=\s-]/.test(file.base64)) throw new UserError('invalid', `The content of ${file.name} is not base64.`);
  const upload = new Upload(file.name, Buffer.from(file.base64, 'base64'));
  if (isPhoto) await checkPhotoDimensions(upload);
  return upload;
}

/** An image whose dimensions cannot be read is left to Telegram's validation. */
async function checkPhotoDimensions({ name, bytes }: Upload): Promise<void> {
  const { default: sharp } = await import('sharp');
  const size = await sharp(bytes, { limitInputPixels: false })
    .metadata()
    .catch(() => undefined);
  if (!size) return;
  const { width, height } = size;
  if (width + height > MAX_PHOTO_DIMENSION_SUM || Math.max(width / height, height / width) > MAX_PHOTO_RATIO) {
    throw new UserError(
      'invalid',
      `${name} is ${width}×${height}. A photo's width and height may add up to ${MAX_PHOTO_DIMENSION_SUM}, ` +
        `and one may be ${MAX_PHOTO_RATIO} times the other. Send it as a document.`,
    );
  }
}
