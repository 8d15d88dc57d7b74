import type { Message } from '@tgmirror/telegram';
import { extractItem } from './items.ts';
import type { PostItem, TextRun } from './post.ts';
import { flattenRichMessage, formatCheckbox } from './rich-message.ts';
import { createTextRun, parseRuns } from './runs.ts';
import { joinSegments } from './segments.ts';

/** The text and attachments of one message. */
export interface MessageContent {
  body: TextRun[];
  items: PostItem[];
}

export const joinLines = (texts: TextRun[][]): TextRun[] => joinSegments(texts, createTextRun('\n'));
export const joinParagraphs = (texts: TextRun[][]): TextRun[] => joinSegments(texts, createTextRun('\n\n'));

export function extractContent(message: Message): MessageContent {
  if (message.rich_message) return flattenRichMessage(message.rich_message.blocks);
  const item = extractItem(message);
  return { body: extractBody(message), items: item ? [item] : [] };
}

/** Returns one line for each URL button. Other buttons work only inside Telegram and are omitted. */
export function extractButtonLinks({ reply_markup }: Message): TextRun[] {
  const links = reply_markup?.inline_keyboard?.flat().map((button) => {
    if (!('url' in button)) return [];
    const runs = parseRuns(button.text, [
      { type: 'text_link', offset: 0, length: button.text.length, url: button.url },
    ]);
    return runs.some((run) => 'url' in run) ? runs : [];
  });
  return joinLines(links ?? []);
}

/** Returns the text quoted by a reply to another chat. Within one chat, the thread already shows it. */
export function extractQuote({ quote, external_reply }: Message): TextRun[] {
  return quote?.text && external_reply
    ? [createTextRun('“'), ...parseRuns(quote.text, quote.entities), createTextRun('”')]
    : [];
}

function extractBody(message: Message): TextRun[] {
  const { poll, checklist, venue } = message;
  if (poll) {
    const options = poll.options.map((option) => [
      createTextRun('• '),
      ...parseRuns(option.text, option.text_entities),
    ]);
    const question = [createTextRun('📊 '), ...parseRuns(poll.question, poll.question_entities)];
    return joinParagraphs([question, parseRuns(poll.description ?? '', poll.description_entities), joinLines(options)]);
  }
  if (checklist) {
    const tasks = checklist.tasks.map((task) => [
      createTextRun(`${formatCheckbox(task.completion_date)} `),
      ...parseRuns(task.text, task.text_entities),
    ]);
    return joinParagraphs([parseRuns(checklist.title, checklist.title_entities), joinLines(tasks)]);
  }
  if (venue) return joinLines([[createTextRun('📍 '), ...parseRuns(venue.title)], parseRuns(venue.address)]);
  return message.text
    ? parseRuns(message.text, message.entities)
    : parseRuns(message.caption ?? '', message.caption_entities);
}
