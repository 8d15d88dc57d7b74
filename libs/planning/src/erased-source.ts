import { compareVersions, type Source } from '@tgmirror/store';
import type { Message } from '@tgmirror/telegram';

/**
 * Whether `assembled` may replace `stored`. Once a source is erased, its messages are no longer stored, so what arrives
 * can be an older version, or one part of an album. Neither is an edit.
 */
export function canReplaceSource(
  stored: Source,
  assembled: Pick<Source, 'contentHash' | 'version'>,
  parts: Message[],
): boolean {
  if (!stored.post.isErased || assembled.contentHash === stored.contentHash) return true;
  return compareVersions(assembled.version ?? '', stored.version ?? '') > 0 && !parts[0]?.media_group_id;
}
