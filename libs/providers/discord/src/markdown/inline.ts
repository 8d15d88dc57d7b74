import type { MarkupSpan } from '@tgmirror/post';
import { encodeInUrl, escapeText, isValidLabel, separateRepeats } from './escape.ts';

type Link = NonNullable<MarkupSpan['link']>;

/** Parentheses would end the target of a masked link. */
const TARGET_DELIMITERS = /[()]/g;
/** Inside a style, these would end the style before the URL is parsed. */
const STYLE_DELIMITERS = /\*|_(?=_|$)|~(?=~|$)/g;
/** Discord ends a bare URL at white space, and excludes its trailing punctuation. */
const TRAILING_PUNCTUATION = /[.,:;"')\]]$/;
const URL_TERMINATOR = /^[.,:;"')]*(?:\s|$)/;

/** Renders a span without its styles. `followingText` is the Markdown up to the end of the enclosing style. */
export function renderInline(span: MarkupSpan, followingText: string): string {
  const { text, link, code, spoiler } = span;
  if (code && !link) {
    return transformLines(text, (line) => renderCode(separateRepeats(line, spoiler ? '`|' : '`')));
  }
  if (!link) return escapeText(text);
  const isStyled = span.bold || span.italic || span.underline || span.strikethrough;
  const url = isStyled ? encodeInUrl(link.url, STYLE_DELIMITERS) : link.url;
  if (text !== link.url) return transformLines(text, (label) => renderMaskedLink(label, { ...link, url }));
  const isDelimited = !TRAILING_PUNCTUATION.test(url) && URL_TERMINATOR.test(followingText);
  return link.hasPreview && isDelimited ? url : `<${url}>`;
}

/** Angle brackets suppress the preview, which Discord would show for every link. */
function renderMaskedLink(label: string, { url, hasPreview }: Link): string {
  if (!isValidLabel(label)) return `${escapeText(label)} (<${url}>)`;
  const target = encodeInUrl(url, TARGET_DELIMITERS);
  return `[${label}](${hasPreview ? target : `<${target}>`})`;
}

const renderCode = (text: string): string => (text.includes('`') ? `\`\` ${text} \`\`` : `\`${text}\``);

/** Applies `transform` to each line of `text`, without the white space at its ends. */
const transformLines = (text: string, transform: (line: string) => string): string =>
  text.replace(/\S(?:[^\n]*\S)?/g, transform);
