import { type FileContent, getContentSize, pickContent } from '@tgmirror/base';
import type { FitResult, MediaLimits } from './types.ts';
import { formatMegabytes } from './video/limits.ts';

const MIME_TYPE = /^[\w.+-]+\/[\w.+-]+$/;

/** Returns the reason why the network rejects a document of `size` bytes, or undefined. */
export function findDocumentViolation(size: number | undefined, { document }: MediaLimits): string | undefined {
  if (!document) return 'this network accepts only images and videos';
  if ((size ?? 0) <= document.maxBytes) return undefined;
  return `the file is ${formatMegabytes(size ?? 0)}, and this network accepts at most ${formatMegabytes(document.maxBytes)}`;
}

/** A document is never converted. `declaredType` is the MIME type that its sender gave it. */
export function fitDocument(content: FileContent, limits: MediaLimits, declaredType = ''): FitResult {
  const reason = findDocumentViolation(getContentSize(content), limits);
  if (reason) return { kind: 'unusable', reason };
  const mimeType = MIME_TYPE.test(declaredType) ? declaredType : 'application/octet-stream';
  return { kind: 'fitted', file: { ...pickContent(content), kind: 'document', mimeType } };
}
