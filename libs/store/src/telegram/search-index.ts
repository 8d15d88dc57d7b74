import { lazy } from '@tgmirror/base';
import type { Database } from '../database.ts';
import { listInflectedForms } from './inflections.ts';
import { normalizeHashtag } from './message-content.ts';
import type { SearchEntry } from './search-entry.ts';
import { parseSearchPhrases, toFacetToken, toIndexTerm } from './search-terms.ts';

const MIN_PREFIX_LENGTH = 3;
/** Listing up to this many words is faster than FTS5's prefix query, which reads all their occurrences first. */
const MAX_LISTED_COMPLETIONS = 128;

/** A message must match every field that is set. */
export interface MessageFilter {
  words?: string;
  chatId?: number;
  senderId?: number;
  hashtag?: string;
  /** A kind of attachment, or `any`. */
  media?: string;
  /** Unix seconds, both included. */
  since?: number;
  until?: number;
  /** The `id` of the last record of the previous page. */
  before?: number;
  limit: number;
}

/** The FTS5 table. Its row ids must be bound as BigInt: it ignores a bound that is not an integer. */
export class SearchIndex {
  readonly #insert;
  readonly #delete;
  readonly #match;
  readonly #nextTerm;

  constructor({ sqlite }: Database) {
    this.#insert = lazy(() => sqlite.prepare('INSERT INTO tg_search (rowid, words, facets) VALUES (?, ?, ?)'));
    this.#delete = lazy(() => sqlite.prepare('DELETE FROM tg_search WHERE rowid = ?'));
    this.#nextTerm = lazy(() =>
      sqlite.prepare<[string], string>('SELECT term FROM tg_search_terms WHERE term >= ?').pluck(),
    );
    this.#match = lazy(() =>
      sqlite
        .prepare<[string, bigint, bigint, number], number>(
          'SELECT rowid FROM tg_search(?) WHERE rowid >= ? AND rowid < ? ORDER BY rowid DESC LIMIT ?',
        )
        .pluck(),
    );
  }

  /**
   * FTS5 flushes a segment whenever row ids decrease or another table is written, so apply each batch last, in order.
   */
  apply(removed: Iterable<number>, added: Map<number, SearchEntry>): void {
    for (const row of removed) this.#delete().run(BigInt(row));
    for (const [row, entry] of [...added].sort(([a], [b]) => a - b)) {
      this.#insert().run(BigInt(row), entry.words, entry.facets);
    }
  }

  /** The matching row ids in `[from, to)`, newest first. Undefined if `filter` has no indexed condition. */
  findRowIds(filter: MessageFilter, from: number, to: number): number[] | undefined {
    const phrases = parseSearchPhrases(filter.words ?? '');
    if (filter.words !== undefined && phrases.length === 0) return [];
    const terms = [
      ...phrases.map((phrase) => this.#toMatchExpression(phrase)),
      ...listFilterFacets(filter).map((name) => `facets:${name}`),
    ];
    if (terms.length === 0) return undefined;
    return this.#match().all(terms.join(' AND '), BigInt(from), BigInt(to), filter.limit);
  }

  /** The last word of `phrase` also matches the words that begin with it, and its inflected forms. */
  #toMatchExpression(phrase: string): string {
    const start = phrase.lastIndexOf(' ') + 1;
    const term = toIndexTerm(phrase.slice(start));
    const toPhrase = (lastWord: string): string => JSON.stringify(phrase.slice(0, start) + lastWord);
    // The end of a compound, as in "covid-1", is a prefix at any length.
    if (start === 0 && [...term].length < MIN_PREFIX_LENGTH) return `words:${JSON.stringify(phrase)}`;
    const completions = this.#listCompletions(term);
    const alternatives = [
      ...(completions ? [term, ...completions].map(toPhrase) : [`${toPhrase(term)}*`]),
      ...this.#filterIndexed(listInflectedForms(term).filter((form) => !form.startsWith(term))).map(toPhrase),
    ];
    return `words:(${[...new Set(alternatives)].join(' OR ')})`;
  }

  /** The indexed words that begin with `prefix`. Undefined if there are too many to list. */
  #listCompletions(prefix: string): string[] | undefined {
    const words: string[] = [];
    for (let word = this.#nextTerm().get(prefix); word?.startsWith(prefix); word = this.#nextTerm().get(`${word} `)) {
      if (words.push(word) > MAX_LISTED_COMPLETIONS) return undefined;
    }
    return words;
  }

  /** One lookup also rules out every candidate that sorts before the word it finds. */
  #filterIndexed(candidates: string[]): string[] {
    let nextIndexed: string | undefined = '';
    return candidates.toSorted().filter((word) => {
      if (nextIndexed !== undefined && nextIndexed < word) nextIndexed = this.#nextTerm().get(word);
      return nextIndexed === word;
    });
  }
}

function listFilterFacets({ chatId, senderId, hashtag, media }: MessageFilter): string[] {
  const values = { chat: chatId, sender: senderId, tag: hashtag && normalizeHashtag(hashtag), media };
  return Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : toFacetToken(name, value)));
}
