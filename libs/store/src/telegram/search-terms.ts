// A run of a script that puts no space between words, or of emoji. Its punctuation ends it.
const UNSPACED =
  /((?:[\p{sc=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}\p{So}](?<!\p{P}))+)/gu;
/** Contains every match of `UNSPACED`, and skips ASCII, Cyrillic and Arabic letters several times as fast. */
const UNSPACED_CANDIDATE = /[^ -~\u0400-\u0481\u0620-\u06d5]+/g;
const INVISIBLE = /[\u00ad\u200c\u200d]|\p{Variation_Selector}/gu;
/** Arabic vowel marks and the tatweel, Hebrew points, and the Cyrillic stress mark. */
const OPTIONAL_MARKS =
  /[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed]|\u0640|\u0301/gu;
const APOSTROPHE = /[`´ʹʻʼʽʾʿ‘’‛′＇]/g;
/** In Ukrainian and Belarusian it is part of a word. Elsewhere it separates two, as in "l'eau". */
const CYRILLIC_APOSTROPHE = /'(?<=\p{sc=Cyrl}')(?=\p{sc=Cyrl})/gu;
/** Letters that writers, or the Arabic and Persian keyboards, use for each other. */
const LETTER_VARIANTS: Record<string, string> = {
  ё: 'е',
  أ: 'ا',
  إ: 'ا',
  آ: 'ا',
  ٱ: 'ا',
  ى: 'ي',
  ی: 'ي',
  ک: 'ك',
  ة: 'ه',
};
const LETTER_VARIANT = new RegExp(`[${Object.keys(LETTER_VARIANTS).join('')}]`, 'g');
/** Arabic and Persian digits. The low four bits of each are its value. */
const ARABIC_DIGIT = /[\u0660-\u0669\u06f0-\u06f9]/gu;
const TOKEN = /[\p{L}\p{N}\p{M}\p{So}]+/gu;
const LATIN_ACCENTS = /(?<=[a-z])\p{Mn}+/gu;
const NOT_ASCII = /\P{ASCII}/u;

function foldText(text: string): string {
  return text
    .replace(APOSTROPHE, "'")
    .normalize('NFKC')
    .toLowerCase()
    .replace(INVISIBLE, '')
    .replace(OPTIONAL_MARKS, '')
    .replace(CYRILLIC_APOSTROPHE, '')
    .replace(ARABIC_DIGIT, (digit) => String(digit.charCodeAt(0) & 0xf))
    .replace(LETTER_VARIANT, (letter) => LETTER_VARIANTS[letter] ?? letter);
}

const toBigrams = (characters: string[]): string[] =>
  characters.slice(1).map((next, index) => characters[index] + next);

function splitUnspacedRun(run: string): string {
  const characters = [...run];
  return ` ${characters.concat(toBigrams(characters)).join(' ')} `;
}

/**
 * Prepares `text` for indexing. An unspaced run becomes its characters and then its bigrams: a longer word is a phrase
 * of bigrams, which are far more selective. SQLite's tokenizer splits at punctuation and drops Latin accents.
 */
export function toIndexText(text: string): string {
  if (!NOT_ASCII.test(text)) return text;
  return foldText(text).replace(UNSPACED_CANDIDATE, (candidate) => candidate.replace(UNSPACED, splitUnspacedRun));
}

/** One phrase for each word of `query`. Only letters, digits and symbols remain, so no input is FTS5 syntax. */
export function parseSearchPhrases(query: string): string[] {
  const phrases = foldText(query)
    .split(UNSPACED)
    .flatMap((piece, index) => (index % 2 === 0 ? piece.split(/\s+/) : toBigrams([...piece]).join(' ') || piece));
  return [...new Set(phrases.flatMap((phrase) => phrase.match(TOKEN)?.join(' ') ?? []))];
}

/** An indexable word as the tokenizer stores it. */
export const toIndexTerm = (word: string): string =>
  word.toLowerCase().normalize('NFD').replace(LATIN_ACCENTS, '').normalize();

/** Encodes an exact `value` as one token, whose prefix matches no word. */
export const toFacetToken = (name: string, value: string | number = ''): string =>
  `00${name}0${Buffer.from(String(value)).toString('hex')}`;
