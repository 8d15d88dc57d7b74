import { MAX_JSON_DEPTH, MIB } from '@tgmirror/base';
import {
  type CST,
  type Document,
  isAlias,
  isCollection,
  isPair,
  isScalar,
  Lexer,
  type LineCounter,
  Parser,
} from 'yaml';

/** The parser's memory grows with the tokens, and it compares each key of a map with the earlier ones. */
const MAX_TOKENS = 100_000;
/** Resolving an alias scans the document. */
const MAX_ALIASES = 1000;
/** The size of the values with aliases expanded, in which each node counts as `NODE_BYTES` plus its text. */
const MAX_EXPANDED_BYTES = 2 * MIB;
const NODE_BYTES = 20;

/**
 * The syntax tree of `text`, or a description of the first limit that it exceeds. Stops at that token, before a document
 * is composed.
 */
export function parseYamlTokens(text: string, lines: LineCounter): CST.Token[] | string {
  const parser = new Parser(lines.addNewLine);
  const tokens: CST.Token[] = [];
  let tokenCount = 0;
  let aliasCount = 0;
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) tokens.push(token);
    if (parser.stack.length > MAX_JSON_DEPTH) return `YAML may be nested at most ${MAX_JSON_DEPTH} levels deep`;
    if (++tokenCount > MAX_TOKENS) return `the file may contain at most ${MAX_TOKENS} YAML tokens`;
    if (lexeme.startsWith('*') && ++aliasCount > MAX_ALIASES)
      return `the file may contain at most ${MAX_ALIASES} YAML aliases`;
  }
  return [...tokens, ...parser.end()];
}

/** Describes the violation if expanding the aliases and merge keys of `document` would exceed its limit, or never end. */
export function checkAliasExpansion(document: Document): string | undefined {
  const sizesByAnchor = new Map<string, number>();
  const measureNode = (node: unknown): number => {
    if (isPair(node)) return measureNode(node.key) + measureNode(node.value);
    if (isAlias(node)) return sizesByAnchor.get(node.source) ?? 0;
    if (!isCollection(node) && !isScalar(node)) return 0;
    // An alias inside its own anchor is a cycle.
    if (node.anchor) sizesByAnchor.set(node.anchor, Infinity);
    let size = NODE_BYTES;
    if (isScalar(node)) size += node.source?.length ?? 0;
    else for (const item of node.items) size += measureNode(item);
    if (node.anchor) sizesByAnchor.set(node.anchor, size);
    return size;
  };
  if (measureNode(document.contents) <= MAX_EXPANDED_BYTES) return undefined;
  return `the YAML aliases expand to more than ${MAX_EXPANDED_BYTES / MIB} MiB, or refer to themselves`;
}
