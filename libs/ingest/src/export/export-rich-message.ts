import type { RichBlock, RichBlockCaption, RichText } from '@grammyjs/types';
import { convertExportMedia, type ExportMedia } from './export-media.ts';
import { convertButton, convertRichText, createLink } from './export-rich-text.ts';
import type { ExportRichNode } from './export-schema.ts';

/** A block has no path for a file that was not exported, where a message has a placeholder like this one. */
const MISSING_FILE = '(File not included.)';

/** Converts the blocks of one exported rich message to the Bot API's, and collects their files. */
export class RichMessageConverter {
  readonly media: ExportMedia[] = [];
  readonly #identity: unknown[];

  /** `identity` identifies this version of the message. File keys are derived from it. */
  constructor(identity: unknown[]) {
    this.#identity = identity;
  }

  convertBlocks(blocks: ExportRichNode[] | null | undefined): RichBlock[] {
    return (blocks ?? []).flatMap((block) => this.#convertBlock(block)) as RichBlock[];
  }

  #convertBlock(block: ExportRichNode): object | object[] {
    const { type } = block;
    const text = convertRichText(block.text);
    const title = convertRichText(block.title);
    const caption = convertCaption(block.caption);
    switch (type) {
      case 'heading':
        return { type, text, size: block.level ?? 1 };
      case 'footer':
      case 'thinking':
        return { type, text };
      case 'code':
        return { type: 'pre', text, language: block.language || undefined };
      case 'math':
        return { type: 'mathematical_expression', expression: block.formula ?? '' };
      case 'divider':
        return { type };
      case 'list':
        return { type, items: block.items?.map((item, index) => this.#convertListItem(item, index, block)) ?? [] };
      case 'quote': {
        const credit = convertRichText(block.caption) || undefined;
        return { type: 'blockquote', blocks: this.#convertContent(block), credit };
      }
      case 'details':
        return { type, summary: title, blocks: this.convertBlocks(block.blocks) };
      case 'table':
        return { type, cells: block.rows?.map(convertTableRow) ?? [], caption: title || undefined };
      case 'collage':
      case 'slideshow':
        return { type, blocks: this.convertBlocks(block.items), caption };
      case 'cover':
        return block.block ? this.#convertBlock(block.block) : [];
      case 'photo':
      case 'video':
      case 'audio':
      case 'file':
        return { ...this.#convertMedia(block), has_spoiler: block.spoiler || undefined, caption };
      case 'map':
      case 'input_map':
        return { type: 'map', location: block.geo ?? {}, caption };
      case 'button_row':
        return { type: 'buttons', buttons: block.buttons?.map(convertButton) ?? [] };
      default:
        return this.#convertToParagraphs(block);
    }
  }

  /** For a paragraph, and by field for every type without a Bot API counterpart, such as `embed` or `author_date`. */
  #convertToParagraphs(block: ExportRichNode): object[] {
    const { title, author, url, channel, description } = block;
    const caption = convertCaption(block.caption);
    const header = [title, author, channel?.title, description].map(convertRichText);
    return [
      ...createParagraphs(header),
      ...this.#convertContent(block),
      ...this.convertBlocks(block.articles),
      ...createParagraphs([createLink(url ?? '', url), caption?.text, caption?.credit]),
    ];
  }

  /** A quote and a list item have either `text` or `blocks`. */
  #convertContent({ text, blocks }: ExportRichNode): RichBlock[] {
    return [...createParagraphs([convertRichText(text)]), ...this.convertBlocks(blocks)];
  }

  #convertListItem(item: ExportRichNode, index: number, { kind, start, reversed, items }: ExportRichNode): object {
    const firstNumber = start ?? (reversed ? (items?.length ?? 0) : 1);
    const number = item.num || `${item.value ?? firstNumber + (reversed ? -index : index)}`;
    return {
      label: kind === 'ordered' ? number.replace(/(?<![.)])$/, '.') : '•',
      blocks: this.#convertContent(item),
      has_checkbox: item.task_state === 'checked' || item.task_state === 'unchecked' || undefined,
      is_checked: item.task_state === 'checked' || undefined,
    };
  }

  #convertMedia(block: ExportRichNode): object {
    const file =
      block.type === 'photo'
        ? { photo: block.photo || MISSING_FILE }
        : { file: block.file || MISSING_FILE, media_type: getMediaType(block) };
    const media = convertExportMedia({ ...block, title: undefined, ...file }, [...this.#identity, this.media.length]);
    if (media) this.media.push(media);
    const [field = 'document', value] = Object.entries(media?.fields ?? {})[0] ?? [];
    const type = field === 'voice' ? 'voice_note' : field;
    return { type, [type]: value };
  }
}

/** Uses the block's `type`, since `media_type` is absent for a file that Telegram did not describe. */
function getMediaType({ type, media_type: mediaType }: ExportRichNode): string | undefined {
  if (type === 'video') return mediaType === 'animation' ? mediaType : 'video_file';
  if (type === 'audio') return mediaType === 'voice_message' ? mediaType : 'audio_file';
  return undefined;
}

function convertCaption(caption: ExportRichNode | null | undefined): RichBlockCaption | undefined {
  const [text, credit] = [convertRichText(caption?.text), convertRichText(caption?.credit)];
  return text || credit ? { text, credit: credit || undefined } : undefined;
}

const convertTableRow = ({ cells }: ExportRichNode): object[] =>
  cells?.map((cell) => ({ text: convertRichText(cell.text) })) ?? [];

const createParagraphs = (texts: (RichText | undefined)[]): RichBlock[] =>
  texts.flatMap((text) => (text ? { type: 'paragraph', text } : []));
