import { getContentSize, readContent } from '@tgmirror/base';
import { createTemporaryFiles } from '@tgmirror/base/testing';
import { fitMedia } from '../src/index.ts';

export * from './images.ts';
export * from './videos.ts';

const DEFAULT_LIMITS = {
  image: { maxBytes: 2_000_000, mimeTypes: ['image/jpeg', 'image/png', 'image/webp', 'image/gif'] },
  video: { maxBytes: 10_000_000, mimeTypes: ['video/mp4', 'video/quicktime', 'video/webm'] },
};

/** Returns the fitted file with its bytes, or throws the reason why it is unusable. */
export async function fitBytes(bytes: Buffer, kind: 'image' | 'video', limits = {}, options = {}) {
  const allLimits = { ...DEFAULT_LIMITS, [kind]: { ...DEFAULT_LIMITS[kind], ...limits } };
  const result = await fitMedia({ bytes }, kind, allLimits, { temporaryFiles: createTemporaryFiles(), ...options });
  if (result.kind === 'unusable') throw new Error(result.reason);
  return { ...result.file, bytes: await readContent(result.file, 0, getContentSize(result.file)) };
}
