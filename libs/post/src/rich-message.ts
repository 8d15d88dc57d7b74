import type { RichBlock, RichBlockCaption, RichMessageButton, RichText } from '@grammyjs/types';
import { hasRedundantText } from '@tgmirror/telegram';
import { BLOCK_ENTITY_TYPES } from './formatting.ts';
import { extractItem, type MediaContainer } from './items.ts';
import type { PostItem, TextRun } from './post.ts';
import { type Entity, parseRuns } from './runs.ts';

export const QUOTE_BLOCK_TYPES = ['blockquote', 'expandable_blockquote', 'pullquote'];

/** Flattens a rich message's block tree into paragraphs of text runs and a list of media items. */
export function flattenRichMessage(blocks: readonly RichBlock[]): { body: TextRun[]; items: PostItem[] } {
  const writer = new RichTextWriter();
  writer.writeBlocks(blocks, '\n\n');
  return { body: parseRuns(writer.text, writer.entities), items: writer.items };
}

class RichTextWriter {
  text = '';
  readonly entities: Entity[] = [];
  readonly items: PostItem[] = [];
  /** Written before the next text, so that a block without text adds no separator. */
  #pendingSeparator = '';

  writeBlocks(blocks: readonly RichBlock[], separator: string): void {
    for (const [index, block] of blocks.entries()) {
      if (index > 0) this.#requestSeparator(separator);
      this.#writeBlock(block, separator);
    }
  }

  #writeBlock(block: RichBlock, separator: string): void {
    const item = extractItem(toMediaContainer(block));
    if (item) this.items.push(item);
    if (block.type === 'list') {
      for (const { label, has_checkbox, is_checked, blocks } of block.items) {
        this.#writeLine(`${has_checkbox ? formatCheckbox(is_checked) : label || '•'} `);
        this.writeBlocks(blocks, '\n');
      }
    }
    if (block.type === 'table') {
      for (const row of block.cells)
        this.#writeLine(row.flatMap((cell, index) => [index ? ' | ' : '', cell.text ?? '']));
    }
    if (block.type === 'buttons') for (const button of block.buttons) this.#writeLine(toButtonLink(button));
    const start = this.text.length + this.#pendingSeparator.length;
    // Dispatches on fields, not on `type`, so that a block type that Telegram adds later keeps its text.
    if ('expression' in block) this.#writeInline(block.expression);
    if ('text' in block && !hasRedundantText(block)) this.#writeInline(block.text);
    if ('summary' in block) {
      this.#writeInline(block.summary);
      this.#requestSeparator('\n');
    }
    if ('blocks' in block) this.writeBlocks(block.blocks, separator);
    const type = QUOTE_BLOCK_TYPES.includes(block.type) ? 'blockquote' : BLOCK_ENTITY_TYPES[block.type];
    const language = 'language' in block ? block.language : undefined;
    if (type) this.entities.push({ type, offset: start, length: this.text.length - start, language });
    if ('caption' in block && block.caption) this.#writeCaption(block.caption);
    if ('credit' in block && block.credit) this.#writeLine(['— ', block.credit]);
  }

  #writeCaption(caption: RichBlockCaption | RichText): void {
    if (typeof caption === 'string' || Array.isArray(caption) || 'type' in caption) this.#writeLine(caption);
    else this.#writeLine([caption.text, caption.credit ? [' — ', caption.credit] : '']);
  }

  #writeLine(text: RichText): void {
    this.#requestSeparator('\n');
    this.#writeInline(text);
  }

  #requestSeparator(separator: string): void {
    if (separator.length > this.#pendingSeparator.length) this.#pendingSeparator = separator;
  }

  #writeInline(node: RichText): void {
    if (typeof node === 'string') this.#writeText(node);
    else if (Array.isArray(node)) for (const child of node) this.#writeInline(child);
    else if (node.type === 'custom_emoji') this.#writeText(node.alternative_text);
    else if (node.type === 'mathematical_expression') this.#writeText(node.expression);
    else if (node.type === 'button') this.#writeInline(toButtonLink(node.button));
    else if ('text' in node) {
      const offset = this.text.length + this.#pendingSeparator.length;
      this.#writeInline(node.text);
      const link = node.type === 'url' && { type: 'text_link', url: node.url };
      this.entities.push({ type: node.type, offset, length: this.text.length - offset, ...link });
    }
  }

  #writeText(text: string): void {
    if (!text) return;
    this.text += this.#pendingSeparator + text;
    this.#pendingSeparator = '';
  }
}

export const formatCheckbox = (isChecked: unknown): string => (isChecked ? '☑' : '☐');

const toButtonLink = (button: RichMessageButton): RichText =>
  'url' in button ? { type: 'url', text: button.text, url: button.url } : '';

function toMediaContainer(block: RichBlock): MediaContainer {
  switch (block.type) {
    case 'photo':
    case 'video':
    case 'animation':
      return { ...block, caption: undefined, has_media_spoiler: block.has_spoiler };
    case 'audio':
    case 'document':
    case 'map':
      return { ...block, caption: undefined };
    case 'voice_note':
      return { voice: block.voice_note };
    default:
      return {};
  }
}
