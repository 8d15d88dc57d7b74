import { createImage } from '@tgmirror/sandbox';

/** Returns `count` images with different bytes. */
export const createImages = (count: number, size: { width?: number; height?: number } = {}) =>
  Promise.all(Array.from({ length: count }, (_, index) => createImage({ ...size, hue: index * 30 })));

/** Returns `count` words: `prefix` followed by 0, 1, 2 and so on. */
export const generateWords = (prefix: string, count: number): string =>
  Array.from({ length: count }, (_, index) => `${prefix}${index}`).join(' ');

/** Returns "Post 1", "Post 2" and so on. */
export const generatePostTexts = (count: number): string[] =>
  Array.from({ length: count }, (_, index) => `Post ${index + 1}`);

/** Returns a message entity with `fields` that spans the first occurrence of `substring` in `text`. */
export const createEntity = (text: string, substring: string, fields: object) =>
  ({ offset: text.indexOf(substring), length: substring.length, ...fields }) as never;

/** Returns a paragraph that needs its own thread part on every network, including Mastodon with 500 characters. */
export const createParagraph = (word: string) => `${word} `.repeat(52).trim().padEnd(260, '.');
export const createThreadText = (...words: string[]) => words.map(createParagraph).join('\n\n');

/** Returns the texts of the account's posts, each without the line that dates a late post. */
export const getUndatedTexts = (account: { getTexts(): string[] }): string[] =>
  account.getTexts().map((text) => text.replace(/^Originally posted .*\n\n/, ''));
