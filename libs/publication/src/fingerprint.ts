import { computeDigest } from '@tgmirror/base';
import type { Part } from '@tgmirror/post';

/** Fingerprints are stored, so the hash input is fixed. It uses `file.key`, since `file_id` varies between updates. */
export function computeFingerprint(part: Part): string {
  const text = part.unescapedText ?? part.text;
  const media = part.media.map(({ file, alt, spoiler }) => [file.key, alt, ...(spoiler ? ['spoiler'] : [])]);
  return computeDigest([text, part.facets, media, part.contentWarning, part.sensitive, part.cardUrl]);
}
