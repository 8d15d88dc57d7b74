import type { MessageEntity } from '@grammyjs/types';
import twitter from 'twitter-text';

const PATTERNS = [
  ['email', /(?<![\w.+-])[\w.+-]+@[a-z\d-]+(?:\.[a-z\d-]+)+/gi],
  ['hashtag', /(?<![\p{L}\p{N}_])#(?=[\p{N}_]*\p{L})[\p{L}\p{M}\p{N}_]{1,256}(?:@\w{3,32})?/gu],
  ['mention', /(?<![\p{L}\p{N}_])@\w{3,32}(?![\p{L}\p{N}_])/gu],
  ['cashtag', /(?<![\p{L}\p{N}_$])\$[A-Z]{1,8}(?![\p{L}\p{N}_])/gu],
  ['bot_command', /(?<!\S)\/\w{1,64}(?:@\w{3,32})?(?![\p{L}\p{N}_/])/gu],
] as const;
const FORMATTING_TYPES = /^(bold|italic|underline|strikethrough|spoiler|blockquote|expandable_blockquote)$/;
const ENTITY_HINT = /[@#$/]|\.\p{L}/u;

/** Returns `explicitEntities` plus those that Telegram detects in text that has at most formatting entities. */
export function addDetectedEntities(
  text: string,
  explicitEntities: readonly MessageEntity[] = [],
): MessageEntity[] | undefined {
  const entities = [...explicitEntities];
  for (const detected of ENTITY_HINT.test(text) ? detectEntities(text) : []) {
    if (!entities.some((entity) => !FORMATTING_TYPES.test(entity.type) && hasOverlap(entity, detected)))
      entities.push(detected);
  }
  return entities.length > 0 ? entities.sort((a, b) => a.offset - b.offset || b.length - a.length) : undefined;
}

function* detectEntities(text: string): Generator<MessageEntity> {
  for (const { url, indices } of twitter.extractUrlsWithIndices(text)) {
    const [offset] = indices;
    // Telegram accepts letters of any script in a path, whereas twitter-text stops at most of them.
    const pathSuffix = /^https?:\/\/[^/]+\//i.test(url)
      ? /^(?:\S*[\p{L}\p{N}/])?/u.exec(text.slice(indices[1]))?.[0]
      : '';
    yield { type: 'url', offset, length: url.length + (pathSuffix?.length ?? 0) };
  }
  for (const [type, pattern] of PATTERNS) {
    for (const match of text.matchAll(pattern)) yield { type, offset: match.index, length: match[0].length };
  }
}

const hasOverlap = (a: MessageEntity, b: MessageEntity): boolean =>
  a.offset < b.offset + b.length && b.offset < a.offset + a.length;
