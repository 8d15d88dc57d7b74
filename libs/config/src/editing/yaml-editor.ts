import { isDeepStrictEqual } from 'node:util';
import {
  Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  parseDocument,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { type ConfigPath, isMapping } from '../config-issue.ts';

type Collection = YAMLMap | YAMLSeq;

/** A key with its value, or a list item with its dash. `end` is after the value, before any comment. */
interface Entry {
  step: string | number;
  start: number;
  end: number;
}

/** Changes values by replacing only their own text, so that comments and layout stay. Line breaks must be `\n`. */
export class YamlEditor {
  #text: string;
  #document: Document;
  /** The offset up to which `#document` still describes `#text`. */
  #unchangedUntil = Infinity;

  constructor(text: string) {
    this.#text = text;
    this.#document = parseSource(text);
  }

  get text(): string {
    return this.#text;
  }

  /**
   * Changes the value at `path` from `current` to `next`, leaving the text of every equal part as it is. An undefined
   * `next` removes the value. A value that the file takes from an alias is written out in full.
   */
  update(path: ConfigPath, current: unknown, next: unknown): void {
    if (isDeepStrictEqual(current, next)) return;
    const node = this.#findNode(path);
    if (isMap(node) && isMapping(current) && isMapping(next) && Object.keys(next).length > 0) {
      for (const key of Object.keys({ ...next, ...current })) this.update([...path, key], current[key], next[key]);
    } else if (isSeq(node) && Array.isArray(current) && Array.isArray(next) && next.length > 0) {
      this.#updateList(path, current, next);
    } else if (next === undefined) this.#remove(path);
    else this.#set(path, next);
  }

  /** Works from the last item to the first, so that an edit moves no text that a later edit needs. */
  #updateList(path: ConfigPath, current: unknown[], next: unknown[]): void {
    const keptIndexes = selectKeptIndexes(current, next);
    for (let index = current.length - 1; index >= 0; index--) {
      this.update([...path, index], current[index], next[keptIndexes.indexOf(index)]);
    }
    for (let index = current.length; index < next.length; index++) this.#set([...path, index], next[index]);
  }

  #set(path: ConfigPath, value: unknown): void {
    if (path.length === 0) {
      const [start = this.#text.length, end = start] = (this.#findNode([]) as Node | null)?.range ?? [];
      this.#splice(start, end, `${/[^\n]$/.test(this.#text.slice(0, start)) ? '\n' : ''}${renderBlock(value)}\n`);
      return;
    }
    const parent = this.#findNode(path.slice(0, -1));
    const step = path.at(-1) as string | number;
    if (!isMap(parent) && !isSeq(parent)) {
      this.#set(path.slice(0, -1), { [step]: value });
      return;
    }
    const entries = this.#listEntries(parent);
    const entry = entries.find((candidate) => candidate.step === step);
    const last = entries.at(-1);
    const column = this.#getColumn(entries[0]?.start ?? 0);
    const text = parent.flow
      ? `${isMap(parent) ? `${JSON.stringify(step)}: ` : ''}${JSON.stringify(value)}`
      : renderBlock(isMap(parent) ? { [step]: value } : [value]).replace(/\n(?=.)/g, `\n${' '.repeat(column)}`);
    if (entry) this.#replaceEntry(entry, text);
    else if (!last) this.#insert((parent.range?.[0] ?? 0) + 1, text);
    else if (!parent.flow) this.#insert(this.#findLineEnd(last.end), `\n${' '.repeat(column)}${text}`);
    else {
      const separator = this.#startsLine(last.start) ? `\n${' '.repeat(this.#getColumn(last.start))}` : ' ';
      this.#insert(last.end, `,${separator}${text}`);
    }
  }

  /** A comment after the old value stays on the entry's first line. */
  #replaceEntry({ start, end }: Entry, text: string): void {
    const lineEnd = this.#findLineEnd(end);
    const rest = this.#text.slice(end, lineEnd);
    this.#splice(
      start,
      lineEnd,
      text.replace(/$/m, () => rest),
    );
  }

  #remove(path: ConfigPath): void {
    const parentPath = path.slice(0, -1);
    const parent = this.#findNode(parentPath);
    if (!isMap(parent) && !isSeq(parent)) return;
    const entries = this.#listEntries(parent);
    const index = entries.findIndex(({ step }) => step === path.at(-1));
    const [previous, entry, next] = [entries[index - 1], entries[index], entries[index + 1]];
    if (!entry) return;
    const { start, end } = entry;
    if (parent.flow) {
      const comma = /^\s*,[ \t]*/.exec(this.#text.slice(end))?.[0] ?? '';
      const gap = previous && !comma ? this.#text.slice(previous.end, start) : '';
      const gapText = gap.includes('#') ? gap.replace(',', '') : '';
      const isWholeLine = comma && this.#startsLine(start) && this.#text[end + comma.length] === '\n';
      if (isWholeLine) this.#splice(start - this.#getColumn(start), end + comma.length + 1, '');
      else this.#splice(start - gap.length, end + comma.length, gapText);
    } else if (entries.length === 1) this.#set(parentPath, isMap(parent) ? {} : []);
    else if (!this.#startsLine(start) && next) this.#splice(start, next.start, '');
    else this.#splice(start - this.#getColumn(start), this.#findLineEnd(end) + 1, '');
  }

  #findNode(path: ConfigPath): unknown {
    const node = path.length === 0 ? this.#document.contents : this.#document.getIn(path, true);
    const end = (isNode(node) && node.range?.[2]) || this.#text.length;
    if (this.#unchangedUntil === Infinity || (isNode(node) && end < this.#unchangedUntil)) return node;
    this.#document = parseSource(this.#text);
    this.#unchangedUntil = Infinity;
    return this.#findNode(path);
  }

  #listEntries(collection: Collection): Entry[] {
    const token = collection.srcToken;
    if (isMap(collection)) {
      return collection.items.map(({ key, value }) => ({
        step: String(key),
        start: (key as Node).range?.[0] ?? 0,
        end: this.#findValueEnd(value ?? key),
      }));
    }
    const dashes = (token?.type === 'block-seq' ? token.items : []).flatMap(({ start }) =>
      start.filter(({ type }) => type === 'seq-item-ind'),
    );
    return collection.items.map((node, step) => ({
      step,
      start: dashes[step]?.offset ?? (node as Node).range?.[0] ?? 0,
      end: this.#findValueEnd(node),
    }));
  }

  /** The range of a block collection also covers the comments after it, and that of a block scalar its line break. */
  #findValueEnd(node: unknown): number {
    if ((isMap(node) || isSeq(node)) && !node.flow) return this.#listEntries(node).at(-1)?.end ?? 0;
    const end = (isNode(node) && node.range?.[1]) || 0;
    return this.#text.slice(0, end).trimEnd().length;
  }

  #getColumn(offset: number): number {
    return offset === 0 ? 0 : offset - this.#text.lastIndexOf('\n', offset - 1) - 1;
  }

  #startsLine(offset: number): boolean {
    return this.#text.slice(offset - this.#getColumn(offset), offset).trim() === '';
  }

  #findLineEnd(offset: number): number {
    const index = this.#text.indexOf('\n', offset);
    return index < 0 ? this.#text.length : index;
  }

  #insert(offset: number, text: string): void {
    this.#splice(offset, offset, text);
  }

  #splice(start: number, end: number, text: string): void {
    this.#text = this.#text.slice(0, start) + text + this.#text.slice(end);
    this.#unchangedUntil = Math.min(this.#unchangedUntil, start);
  }
}

/** For each item of `next`, in order, the index of the item of `current` that is most like it. */
function selectKeptIndexes(current: unknown[], next: unknown[]): number[] {
  let start = 0;
  return next.slice(0, current.length).map((item, index) => {
    const candidates = current.slice(start, Math.max(current.length - next.length, 0) + index + 1);
    const scores = candidates.map((candidate) => computeSimilarity(candidate, item));
    start += scores.indexOf(Math.max(...scores)) + 1;
    return start - 1;
  });
}

function computeSimilarity(a: unknown, b: unknown): number {
  if (isDeepStrictEqual(a, b)) return Infinity;
  return isMapping(a) && isMapping(b) ? Object.keys(a).filter((key) => isDeepStrictEqual(a[key], b[key])).length : 0;
}

const parseSource = (text: string): Document =>
  parseDocument(text, { schema: 'failsafe', uniqueKeys: false, keepSourceTokens: true });

/** Renders each string on one line, and a list of scalars in flow style. */
function renderBlock(value: unknown): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Seq(key, list) {
      list.flow = key !== null && list.items.every(isScalar);
    },
    Scalar(_, scalar) {
      if (typeof scalar.value === 'string' && !/^(\p{L}[\p{L}\p{N}_.:/-]*|\$\{\w+\})$/u.test(scalar.value)) {
        scalar.type = 'QUOTE_DOUBLE';
      }
    },
  });
  return document.toString({ flowCollectionPadding: false, lineWidth: 0, doubleQuotedAsJSON: true }).trimEnd();
}
