import { lazy } from '@tgmirror/base';
import type { Part } from '@tgmirror/post';

/** The server implementations that need their own handling. `akkoma` includes Pleroma; `mastodon` includes its forks. */
export type Software = 'mastodon' | 'gotosocial' | 'akkoma' | 'sharkey' | 'snac' | 'other';

/** In order of precedence: Sharkey's version also names Akkoma. */
const SIGNATURES: [Software, RegExp][] = [
  ['sharkey', /sharkey/i],
  ['akkoma', /akkoma|pleroma/i],
  ['gotosocial', /gotosocial/i],
  ['snac', /\bsnac\//i],
  ['other', /compatible/i],
];

const SENSITIVE_MEDIA_WARNING = 'Sensitive media';
const WORD_JOINER = '\u2060';
/** What Sharkey reads as a reaction, in a reply's text without its mentions and white space. */
const getReactionPattern = lazy(() => /^(?:\p{RGI_Emoji}|\p{Extended_Pictographic}\ufe0f?|:[\w@]+:|\/unreact)$/v);

/** Identifies the software from the instance document's `version` and `source_url`. */
export function detectSoftware(version: string, sourceUrl?: string | null): Software {
  return SIGNATURES.find(([, signature]) => signature.test(`${version} ${sourceUrl}`))?.[0] ?? 'mastodon';
}

/** Returns `part` as it must be sent for `software` to publish it as intended. */
export function adaptPart(part: Part, software: Software, isReply: boolean): Part {
  const language = part.language?.split(/[-_]/)[0]?.toLowerCase();
  // Akkoma rejects a post whose language is not an ISO 639-1 code.
  const adapted = { ...part, language: software === 'akkoma' && language?.length !== 2 ? undefined : language };
  // snac ignores `sensitive` on a create without a content warning.
  if (software === 'snac' && part.sensitive) adapted.contentWarning ??= SENSITIVE_MEDIA_WARNING;
  if (software === 'sharkey' && isReply && getReactionPattern().test(part.text.replace(/@\S+|[\s\u200b]/g, ''))) {
    adapted.text += ` ${WORD_JOINER}`;
  }
  return adapted;
}
