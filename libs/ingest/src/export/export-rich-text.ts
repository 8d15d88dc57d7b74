import type { RichMessageButton, RichText } from '@grammyjs/types';
import type { ExportRichNode, ExportRichText } from './export-schema.ts';

/** The text types that have the same name and fields in an export and in the Bot API. */
// biome-ignore format: grouped by meaning
const SHARED_TYPES = new Set([
  'bold', 'italic', 'underline', 'strikethrough', 'code', 'subscript', 'superscript', 'marked', 'spoiler',
  'mention', 'hashtag', 'cashtag', 'bot_command',
]);

/** Converts an export's rich text to the Bot API's. Returns '' for no text. Any other type keeps only its text. */
export function convertRichText(source: ExportRichText | null | undefined): RichText {
  if (!source || typeof source === 'string') return source ?? '';
  if (Array.isArray(source)) {
    const children = source.map(convertRichText).filter(Boolean);
    return children.length > 0 ? children : '';
  }
  if (source.type === 'math') return { type: 'mathematical_expression', expression: source.source ?? '' };
  if (source.type === 'button') return { type: 'button', button: convertButton(source) };
  const text = convertRichText(source.text);
  if (!text) return '';
  if (source.type === 'text_link') return createLink(text, source.href);
  if (source.type === 'link') return createLink(text, getPlainText(source));
  return SHARED_TYPES.has(source.type ?? '') ? ({ type: source.type, text } as RichText) : text;
}

/** Only a `url` action works outside Telegram. */
export function convertButton({ text: label, action }: ExportRichNode): RichMessageButton {
  const text = convertRichText(label);
  return action?.type === 'url' && action.url ? { text, url: action.url } : { text, disabled: {} };
}

export const createLink = (text: RichText, url: string | null | undefined): RichText =>
  url ? { type: 'url', text, url } : text;

function getPlainText(source: ExportRichText | null | undefined): string {
  if (!source || typeof source === 'string') return source ?? '';
  return Array.isArray(source) ? source.map(getPlainText).join('') : getPlainText(source.text);
}
