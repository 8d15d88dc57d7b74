import { mergeStyles } from '@tgmirror/config';
import { assemblePost, renderPost } from '@tgmirror/post';
import { FORMAT } from '../src/format.ts';

const chat = { id: -1001234567890, type: 'channel', title: 'Harbour News', username: 'harbour_news' };

/** Renders messages with `fields`, which form an album if there are several. */
export function renderMessages(fields: object[], style = {}) {
  const messages = fields.map((rest, index) => ({ message_id: 7 + index, date: 1, chat, ...rest }));
  return renderPost(assemblePost(messages), FORMAT, mergeStyles(style));
}

/** Returns the Markdown of each part of a message with `text` and `entities`. */
export const renderContents = (text: string, entities: object[] = [], style = {}): string[] =>
  renderMessages([{ text, entities }], style).parts.map((part) => part.text);

/** Returns an entity of `type` on the first occurrence of `substring` in `text`. */
export const createEntity = (text: string, substring: string, type: string, rest = {}) => ({
  type,
  offset: text.indexOf(substring),
  length: substring.length,
  ...rest,
});
