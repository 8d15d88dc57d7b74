/** The affixes that one stem takes. They are spelt as the search index stores them. */
interface Paradigm {
  script: RegExp;
  prefixes: string[];
  endings: string[];
  minStemLength: number;
}

const CYRILLIC = /^\p{sc=Cyrl}+$/u;
const LATIN = /^[a-z]+$/;
const ARABIC = /^\p{sc=Arab}+$/u;

/** `-` is the empty affix. */
const parseAffixes = (list: string): string[] => list.split(' ').map((affix) => affix.replace('-', ''));

function defineParadigm(script: RegExp, endings: string, { prefixes = '-', minStemLength = 3 } = {}): Paradigm {
  return { script, prefixes: parseAffixes(prefixes), endings: parseAffixes(endings), minStemLength };
}

const PARADIGMS = [
  // Russian and Ukrainian nouns and adjectives.
  defineParadigm(
    CYRILLIC,
    '- а я у ю е є о и і ї ы ь й ом ем єм ой ей ою ею єю ью ов ев ів їв ам ям ах ях ами ями ові еві ' +
      'ый ий ій ая яя ое ее ую юю ые ие ого его ього ому ему ьому ым им ім ых их іх ыми ими іми ої',
  ),
  // Their stems whose last vowel or consonant alternates.
  ...['ів ова ову ові овом', 'їв єва єву єві євом', 'ка ки ку кою ці', 'га ги гу гою зі', 'ха хи ху хою сі'].map(
    (endings) => defineParadigm(CYRILLIC, endings, { minStemLength: 2 }),
  ),
  defineParadigm(CYRILLIC, 'ец ца цу цом цем це цы цов цев цам цами цах ець ця цю ці ців'),
  defineParadigm(CYRILLIC, 'ок ка ку ком ке ки ков кам ками ках кой'),
  // Their verbs.
  defineParadigm(CYRILLIC, 'ть ти л ла ло ли в ет ют ит ят є ють'),
  defineParadigm(LATIN, '- s es ed ing'),
  defineParadigm(LATIN, 'e es ed ing'),
  defineParadigm(LATIN, 'y ies ied'),
  // Arabic and Persian: the article, the attached prepositions, and the regular plurals.
  defineParadigm(ARABIC, '- ه ات ون ين ان ها هاي', { prefixes: '- ال وال بال لل' }),
];

/**
 * The possible inflected forms of an index `term`. Most are not words, and match nothing. Expanding the query keeps the
 * index independent of these tables, and adds nothing to an ingest.
 */
export function listInflectedForms(term: string): string[] {
  const forms = PARADIGMS.filter(({ script }) => script.test(term)).flatMap((paradigm) =>
    listStems(term, paradigm).flatMap((stem) =>
      paradigm.prefixes.flatMap((prefix) => paradigm.endings.map((ending) => prefix + stem + ending)),
    ),
  );
  return [...new Set(forms)];
}

function listStems(term: string, { prefixes, endings, minStemLength }: Paradigm): string[] {
  return prefixes
    .filter((prefix) => term.startsWith(prefix))
    .flatMap((prefix) =>
      endings
        .filter((ending) => term.endsWith(ending))
        .map((ending) => term.slice(prefix.length, term.length - ending.length)),
    )
    .filter((stem) => stem.length >= minStemLength);
}
