const SYLLABLES = {
  latin: 'ba be co da en fi go ha in jo ka le mi no or pa qu re sa ti un ve wo ya zu st th ing'.split(' '),
  cyrillic: 'ба ве го да ен жи за ин ко ле ми но ор па ре са ти ум фа хо це че ст ово'.split(' '),
};
const VOCABULARY_SIZE = 30_000;

/** Generates text from a seed: Latin, Cyrillic and Chinese words with Zipf-like frequencies, hashtags and links. */
export class Corpus {
  #state: number;
  #postCount = 0;

  constructor(seed = 1) {
    this.#state = seed;
  }

  /** Returns the word with frequency rank `rank`, starting at 1. */
  static getWord(rank: number, script: keyof typeof SYLLABLES | 'chinese' = 'latin'): string {
    if (script === 'chinese') return String.fromCodePoint(0x4e00 + (rank % 3000), 0x4e00 + ((rank * 7) % 2999));
    const syllables = SYLLABLES[script];
    const digits = (rank + syllables.length).toString(syllables.length);
    return [...digits].map((digit) => syllables[Number.parseInt(digit, syllables.length)]).join('');
  }

  /** Returns about 150 characters that start with a serial number. 25% of posts have a link, and 25% a hashtag. */
  generatePost(): string {
    const scriptChoice = this.#nextRandom();
    const script = scriptChoice < 0.6 ? 'latin' : scriptChoice < 0.9 ? 'cyrillic' : 'chinese';
    const getRandomWord = (): string => Corpus.getWord(Math.ceil(VOCABULARY_SIZE ** this.#nextRandom()), script);
    const words = Array.from({ length: 12 + Math.floor(this.#nextRandom() * 12) }, getRandomWord);
    const link = this.#nextRandom() < 0.25 ? ` https://example.com/${this.#postCount}` : '';
    const tag = this.#nextRandom() < 0.25 ? ` #${Corpus.getWord(Math.ceil(this.#nextRandom() * 50))}` : '';
    return `${++this.#postCount} ${words.join(script === 'chinese' ? '' : ' ')}.${link}${tag}`;
  }

  #nextRandom(): number {
    this.#state = (Math.imul(this.#state, 1_664_525) + 1_013_904_223) >>> 0;
    return this.#state / 2 ** 32;
  }
}
