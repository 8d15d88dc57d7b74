import type { Style } from '@tgmirror/config';
import { ENGLISH, type Labels, TRANSLATIONS } from './label-translations.ts';

export type { Labels };

/** The primary subtags of the languages that have labels. */
export const LABEL_LANGUAGES = Object.keys(TRANSLATIONS);

const getTranslation = (language = 'en'): typeof ENGLISH =>
  TRANSLATIONS[language] ?? TRANSLATIONS[language.replace(/-.*/, '')] ?? ENGLISH;

/** Returns the labels of `language`, or the English ones if it has none, with `labels` applied. */
export function getLabels({ language, labels }: Pick<Style, 'language' | 'labels'>): Labels {
  return labels ? { ...getTranslation(language), ...labels } : getTranslation(language);
}

/** Returns the opening and the closing quotation mark of `language`. */
export function getQuotationMarks(language: string | undefined): [opening: string, closing: string] {
  const { quotes } = getTranslation(language);
  return [quotes.charAt(0), quotes.charAt(1)];
}
