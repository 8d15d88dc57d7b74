import { computeDigest } from '@tgmirror/base';
import { getPlainText, type Post } from '@tgmirror/post';
import type { DesiredState } from './desired-state.ts';
import type { Wording } from './publication.ts';

/** White space, invisible characters and punctuation, except the signs that stand for a word. */
const SEPARATOR_CHARACTER = String.raw`[[\s\p{Cf}\p{P}]--[%‰٪％#@&§]]`;
const SEPARATOR = new RegExp(`${SEPARATOR_CHARACTER}+`, 'gv');
/** Nearly all separators are of this kind, which needs no callback. */
const SEPARATOR_BEFORE_NON_DIGIT = new RegExp(
  String.raw`(?<!${SEPARATOR_CHARACTER})${SEPARATOR_CHARACTER}+(?![\p{N}${SEPARATOR_CHARACTER}])`,
  'gv',
);
const DASH = /[\p{Pd}\u2212]/gu;
const DIGIT_GROUP_SPACE = /(?<=\d)[^\S\n](?=\d{3}(?!\d))/g;
const DIGIT = /\p{N}/u;
/** A minus sign or a decimal point that starts a number, as in "-5" and ".5". */
const NUMBER_PREFIX = /(?<=[\s(])[-.]+$/;
const NO_MEDIA_DIGEST = computeDigest([]);

/** Removes the spacing and punctuation of `text`, except where it is part of a number: "1.5" differs from "15". */
export function normalizeWording(text: string): string {
  return ` ${text}`
    .normalize()
    .replace(DASH, '-')
    .replace(DIGIT_GROUP_SPACE, '')
    .replace(SEPARATOR_BEFORE_NON_DIGIT, '')
    .replace(SEPARATOR, (separator: string, index: number, source: string) => {
      if (!DIGIT.test(source.charAt(index + separator.length))) return '';
      const isInsideNumber = DIGIT.test(source.charAt(index - 1));
      return isInsideNumber ? separator.replace(/\s/g, '') || ' ' : (NUMBER_PREFIX.exec(separator)?.[0] ?? '');
    });
}

/** The digest is stored. It is of the source's text, so that a change of style does not count as an edit. */
function computeTextDigest(post: Post): string {
  const urls = post.body.flatMap((run) => ('url' in run ? run.url : []));
  return computeDigest([normalizeWording(getPlainText(post)), urls]);
}

/** The text digest of the source's first version. A post that replaces `post` must have it as its `firstWording`. */
export const getFirstWording = (post: Post): string => post.firstWording ?? computeTextDigest(post);

export function computeWording(post: Post, { parts }: DesiredState): Wording {
  const fileKeys = parts.flatMap(({ part }) => part.media.map(({ file }) => file.key));
  return {
    text: post.firstWording === undefined ? undefined : computeTextDigest(post),
    media: fileKeys.length > 0 ? computeDigest(fileKeys) : NO_MEDIA_DIGEST,
  };
}

/** Compares two versions of the source whose current version is `post`. */
export function isSameWording(post: Post, a: Wording, b: Wording | undefined): boolean {
  return a.media === b?.media && (a.text ?? getFirstWording(post)) === (b.text ?? getFirstWording(post));
}
