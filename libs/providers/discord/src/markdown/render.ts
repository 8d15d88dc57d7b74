import { isDeepStrictEqual } from 'node:util';
import type { MarkupSpan } from '@tgmirror/post';
import { separateRepeats, ZERO_WIDTH_SPACE } from './escape.ts';
import { renderInline } from './inline.ts';

/** The styles, outermost first. A fixed order nests ranges that overlap in Telegram. */
const STYLES = [
  { key: 'spoiler', delimiter: '||' },
  { key: 'strikethrough', delimiter: '~~' },
  { key: 'underline', delimiter: '__' },
  { key: 'bold', delimiter: '**' },
  { key: 'italic', delimiter: '*' },
] as const;

/** Adjacent delimiters, or an escaped character and a delimiter, that Discord would read as a different one. */
const AMBIGUOUS_JUNCTION = /^(?:\*\*|__|~~|~_|\|\||``)$/;
const CODE_LANGUAGE = /^[\w+#.-]{1,32}$/;

/** Returns the Markdown of one message. Every style that it opens, it also closes. */
export function renderMarkdown(spans: MarkupSpan[]): string {
  let markdown = '';
  let previousQuoted = false;
  for (const [index, group] of groupAdjacent(spans.map(removeStylesFromCode), ({ quoted }) => quoted).entries()) {
    const text = renderStyles(group, 0, '');
    const isQuoted = group[0]?.quoted === true && text.trim() !== '';
    // A quotation consists of whole lines.
    const needsLineBreak =
      index > 0 && (isQuoted || previousQuoted) && !markdown.endsWith('\n') && !text.startsWith('\n');
    markdown += (needsLineBreak ? '\n' : '') + (isQuoted ? renderQuotation(text) : text);
    previousQuoted = isQuoted;
  }
  return markdown;
}

/** Delimiters inside code would end a style around it. Telegram shows no styles on code either. */
function removeStylesFromCode(span: MarkupSpan): MarkupSpan {
  const { text, spoiler, quoted, link, code, pre } = span;
  return code || pre ? { text, spoiler, quoted, link: link?.url === text ? undefined : link, code, pre } : span;
}

function renderQuotation(text: string): string {
  const { before, content, after } = splitMargins(text);
  return `${before.replace(/[^\n]+$/, '')}> ${content.replaceAll('\n', '\n> ')}${after}`;
}

/** Renders `spans` with the styles from `STYLES[depth]` on. `followingText` is the Markdown that follows them. */
function renderStyles(spans: MarkupSpan[], depth: number, followingText: string): string {
  const style = STYLES[depth];
  if (!style) return renderUnstyled(spans, followingText);
  return groupAdjacent(spans, (span) => span[style.key]).reduceRight((markdown, group) => {
    const text = group[0]?.[style.key]
      ? wrapInDelimiter(renderStyles(group, depth + 1, ''), style.delimiter)
      : renderStyles(group, depth + 1, markdown + followingText);
    return joinMarkdown(text, markdown);
  }, '');
}

function renderUnstyled(spans: MarkupSpan[], followingText: string): string {
  // Two displayed URLs are two links, even if they are equal.
  const getKey = ({ text, link, code, pre }: MarkupSpan, index: number): unknown =>
    link?.url === text ? index : [link, code, pre];
  return groupAdjacent(spans, getKey).reduceRight((markdown, group) => {
    const span = { ...group[0], text: group.map(({ text }) => text).join('') };
    const text = span.pre && !span.link ? renderCodeBlock(span) : renderInline(span, markdown + followingText);
    return joinMarkdown(text, markdown);
  }, '');
}

function renderCodeBlock({ text, pre, spoiler }: MarkupSpan): string {
  if (text.trim() === '') return text;
  const language = CODE_LANGUAGE.test(pre?.language ?? '') ? pre?.language : '';
  return `\`\`\`${language}\n${separateRepeats(text, spoiler ? '`|' : '`')}\n\`\`\``;
}

/** White space stays outside, because `* text*` is not italic. */
function wrapInDelimiter(text: string, delimiter: string): string {
  const { before, content, after } = splitMargins(text);
  if (!content) return text;
  // The closing delimiter of these two styles is found without regard to backslashes.
  const isAmbiguous = /^[|~]/.test(delimiter) && content.endsWith(delimiter.charAt(0));
  return before + delimiter + content + (isAmbiguous ? ZERO_WIDTH_SPACE : '') + delimiter + after;
}

function joinMarkdown(left: string, right: string): string {
  return AMBIGUOUS_JUNCTION.test(left.slice(-1) + right.charAt(0)) ? left + ZERO_WIDTH_SPACE + right : left + right;
}

function splitMargins(text: string): Record<'before' | 'content' | 'after', string> {
  const start = text.length - text.trimStart().length;
  const content = text.trim();
  return { before: text.slice(0, start), content, after: text.slice(start + content.length) };
}

/** Splits `spans` wherever the result of `getKey` changes. */
function groupAdjacent(spans: MarkupSpan[], getKey: (span: MarkupSpan, index: number) => unknown): MarkupSpan[][] {
  const groups: MarkupSpan[][] = [];
  let previousKey: unknown;
  for (const [index, span] of spans.entries()) {
    const key = getKey(span, index);
    if (groups.length > 0 && isDeepStrictEqual(key, previousKey)) groups.at(-1)?.push(span);
    else groups.push([span]);
    previousKey = key;
  }
  return groups;
}
