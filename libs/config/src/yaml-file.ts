import { lazy } from '@tgmirror/base';
import {
  Composer,
  type CST,
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type Scalar,
  YAMLParseError,
} from 'yaml';
import { type ConfigIssue, type ConfigPath, createConfigError, formatConfigPath, isMapping } from './config-issue.ts';
import type { TextRange } from './config-source.ts';
import { type SecretFileReader, substituteVariables, type Variables } from './variables.ts';
import { getSyntaxAdvice, QUOTE_HASHTAG_ADVICE, QUOTE_VALUE_ADVICE } from './yaml-advice.ts';
import { checkAliasExpansion, parseYamlTokens } from './yaml-limits.ts';

/** A key or a list item, where it starts in the text, and its value. */
interface NodeLocation {
  path: ConfigPath;
  offset: number;
  node: unknown;
}

const TEXT_KEYS = new Set<unknown>(['footer', 'text', 'find', 'with']);
const toLocationKey = (path: ConfigPath): string => `${path.length} ${formatConfigPath(path)}`;

const HASHTAG_FIRST = /^#[\p{L}\p{N}_]+(?![\p{L}\p{N}_]*:)/u;

/** A configuration file as YAML: its values, its syntax errors, and the line of each key. */
export class YamlFile {
  readonly #text: string;
  readonly #lines = new LineCounter();
  readonly #document: Document;
  readonly #locations: NodeLocation[];
  /** Those that are not null. */
  readonly #scalars: Scalar[];

  readonly #findLocations = lazy(() => Map.groupBy(this.#locations, ({ path }) => toLocationKey(path)));

  /** Throws a `config` error that names `file` if `text` exceeds a limit. */
  constructor(text: string, file: string) {
    const createLimitError = (violation: string): Error => createConfigError(file, [{ path: [], text: violation }]);
    const tokens = parseYamlTokens(text, this.#lines);
    if (typeof tokens === 'string') throw createLimitError(tokens);
    this.#text = text;
    this.#document = composeDocument(tokens, text.length);
    const violation = checkAliasExpansion(this.#document);
    if (violation) throw createLimitError(violation);
    this.#locations = listLocations(this.#document.contents, [], []);
    this.#scalars = this.#locations.flatMap(({ node }) => (isScalar(node) && node.value !== null ? node : []));
  }

  /** Issues that make the values unreliable. Only the first syntax error is reported, since it causes the others. */
  findSyntaxIssues(): ConfigIssue[] {
    const hashtagIssues = this.#findHashtagsParsedAsComments();
    const [error] = [...this.#document.errors, ...this.#document.warnings];
    if (!error) return [...hashtagIssues, ...this.#findUnresolvedAliases()];
    const [offset] = error.pos;
    const { line } = this.#lines.linePos(offset);
    if (hashtagIssues.some((issue) => (issue.line ?? 0) <= line)) return hashtagIssues;
    const text = this.#text.slice(this.#lines.lineStarts[line - 1], this.#lines.lineStarts[line]);
    return [{ path: [], line, text: getSyntaxAdvice(error.code, text) }];
  }

  /** Substitutes the references in every value. `issues` are those that have no value. */
  read(variables: Variables[], readFile: SecretFileReader): { value: unknown; issues: ConfigIssue[] } {
    const issues: ConfigIssue[] = [];
    let hasUnsetValue = false;
    const root = this.#mapScalars((source) => {
      const { value, problems } = substituteVariables(source, variables, readFile);
      hasUnsetValue ||= problems.length > 0;
      return problems.length > 0 ? new UnsetValue(problems) : value;
    });
    return { value: hasUnsetValue ? removeUnsetValues(root, [], issues) : root, issues };
  }

  /** The values with no reference substituted. */
  readWritten(): unknown {
    return this.#mapScalars((source) => source);
  }

  /** Every scalar is kept as its source text, so that a password such as 0123 or 1e5 is not parsed as a number. */
  #mapScalars(transform: (source: string) => unknown): unknown {
    for (const node of this.#scalars) node.value = transform(node.source ?? '');
    return this.#document.toJS({ maxAliasCount: -1 });
  }

  /** The line of a key or, where it is absent, of the nearest section around it. */
  findLine(path: ConfigPath): number | undefined {
    if (path.length === 0) return undefined;
    const [location] = this.#findLocations().get(toLocationKey(path)) ?? [];
    return location ? this.#lines.linePos(location.offset).line : this.findLine(path.slice(0, -1));
  }

  /** The lines of the top-level `key`, which are a YAML document of their own. Undefined unless it is in a block mapping. */
  findSection(key: string): TextRange | undefined {
    const root = this.#document.contents;
    const starts = (isMap(root) && !root.flow ? this.#locations : []).filter(({ path }) => path.length === 1);
    const index = starts.findIndex(({ path }) => path[0] === key);
    const [start, end = this.#text.length] = starts
      .slice(index, index + 2)
      .map(({ offset }) => this.#text.lastIndexOf('\n', offset) + 1);
    return index < 0 || start === undefined ? undefined : { start, end };
  }

  #findUnresolvedAliases(): ConfigIssue[] {
    return this.#locations
      .filter(({ node }) => isAlias(node) && !node.resolve(this.#document))
      .map(({ path, offset }) => ({ path, line: this.#lines.linePos(offset).line, text: QUOTE_VALUE_ADVICE }));
  }

  /** Comments such as `#nomirror` in the position of a rule's or a footer's value: valid YAML, but unintended. */
  #findHashtagsParsedAsComments(): ConfigIssue[] {
    return [...iterateComments(this.#text)].flatMap(({ comment, offset }) => {
      if (!HASHTAG_FIRST.test(comment)) return [];
      const location = this.#locations.findLast(
        (location) => location.offset <= offset && typeof location.path.at(-1) === 'string',
      );
      const takesHashtags = location?.path.includes('hashtags') || TEXT_KEYS.has(location?.path.at(-1));
      if (!location || !takesHashtags) return [];
      const { line, col } = this.#lines.linePos(offset);
      const before = this.#text.slice(offset - col + 1, offset).trim();
      const inValue =
        before === '' ? col > this.#lines.linePos(location.offset).col : !/["'\]]$|^[^:]*[:-]\s*\{.*\}$/.test(before);
      return inValue ? [{ path: location.path, line, text: QUOTE_HASHTAG_ADVICE }] : [];
    });
  }
}

/** The first document of `tokens`. A second one is an error of the first. */
function composeDocument(tokens: CST.Token[], textLength: number): Document {
  const [first, second] = new Composer({ merge: true }).compose(tokens, true, textLength);
  const document = first as Document;
  if (second) document.errors.push(new YAMLParseError([second.range[0], second.range[1]], 'MULTIPLE_DOCS', ''));
  return document;
}

/** A value with a reference that cannot be substituted. Through an alias, it can occur at several paths. */
class UnsetValue {
  readonly problems: string[];

  constructor(problems: string[]) {
    this.problems = problems;
  }
}

/** Returns a copy of `value` with null for each `UnsetValue`, whose problems it adds to `issues`. */
function removeUnsetValues(value: unknown, path: ConfigPath, issues: ConfigIssue[]): unknown {
  if (value instanceof UnsetValue) {
    for (const text of value.problems) issues.push({ path, text });
    return null;
  }
  if (Array.isArray(value)) return value.map((item, index) => removeUnsetValues(item, [...path, index], issues));
  if (!isMapping(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, removeUnsetValues(item, [...path, key], issues)]),
  );
}

/** Appends those below `parent` to `locations`, in the order of the text. */
function listLocations(parent: unknown, parentPath: ConfigPath, locations: NodeLocation[]): NodeLocation[] {
  const children = isMap(parent)
    ? parent.items.map(({ key, value }) => ({ step: String(key), start: key, node: value }))
    : (isSeq(parent) ? parent.items : []).map((item, index) => ({ step: index, start: item, node: item }));
  for (const { step, start, node } of children) {
    const path = [...parentPath, step];
    locations.push({ path, node, offset: (isNode(start) && start.range?.[0]) || 0 });
    listLocations(node, path, locations);
  }
  return locations;
}

function* iterateComments(text: string): Generator<{ comment: string; offset: number }> {
  if (!/#\S/.test(text)) return;
  let offset = 0;
  for (const token of new Lexer().lex(text)) {
    // The lexer also yields markers that are not in the text.
    if (!text.startsWith(token, offset)) continue;
    if (token.startsWith('#')) yield { comment: token, offset };
    offset += token.length;
  }
}
