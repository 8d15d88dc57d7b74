/** Separates characters that would otherwise form a delimiter, where a backslash has no effect. */
export const ZERO_WIDTH_SPACE = '\u200b';

/** Each alternative matches the one character that needs a backslash. */
const SPECIAL_CHARACTER = new RegExp(
  [
    /[\\*_~|`[\]<]/,
    // The target of a masked link.
    /(?<=\])\(/,
    // A quotation, a heading, subtext, a list item, and a numbered one, which Discord would renumber.
    /(?:>|#(?=#{0,2}(?:\s|$))|-(?=#|\s|$))(?<=^[^\S\n]*.)/,
    /\.(?=\s|$)(?<=^[^\S\n]*\d+\.)/,
    // An emoji's name, and a URL that the author did not link.
    /:(?=[\w+-]+:|\/\/)/,
    /@(?=everyone|here)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gm',
);

/** Discord ignores backslashes in a link's label, so text that it would interpret there cannot be a label. */
const MARKUP_IN_LABEL = /[\\*`<]|~~|\|\||_(?![a-z\d])|:[\w+-]+:|:\/\/|@everyone|@here|^(?:#{1,3}|-#?|>+|\d+\.)\s/i;
const BALANCED_BRACKETS = /^[^[\]]*(?:\[[^[\]]*\](?!\()[^[\]]*)*$/;

export const escapeText = (text: string): string => text.replace(SPECIAL_CHARACTER, '\\$&');

export const isValidLabel = (text: string): boolean => !MARKUP_IN_LABEL.test(text) && BALANCED_BRACKETS.test(text);

/** Percent-encodes each match of `pattern` in `url`. */
export function encodeInUrl(url: string, pattern: RegExp): string {
  return url.replace(pattern, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** Inserts a zero-width space wherever one of `characters` is repeated. */
export function separateRepeats(text: string, characters: string): string {
  return text.replace(/([`|])(?=\1)/g, (match) => (characters.includes(match) ? match + ZERO_WIDTH_SPACE : match));
}
