import type { MarkupSpan } from '@tgmirror/post';
import { parse } from 'discord-markdown-parser';
import { ZERO_WIDTH_SPACE } from './escape.ts';

type MarkdownNode = ReturnType<typeof parse>[number];
type Attributes = Omit<MarkupSpan, 'text'>;

const ATTRIBUTES_BY_NODE_TYPE: Partial<Record<string, Attributes>> = {
  strong: { bold: true },
  em: { italic: true },
  underline: { underline: true },
  strikethrough: { strikethrough: true },
  spoiler: { spoiler: true },
  blockQuote: { quoted: true },
  inlineCode: { code: true },
  codeBlock: { pre: {} },
};

/** Returns what Discord displays for a result of `renderMarkdown`. No link has `hasPreview`. */
export const parseMarkdown = (markdown: string): MarkupSpan[] => flattenNodes(parse(markdown, 'extended'), {});

function flattenNodes(nodes: MarkdownNode[], inherited: Attributes): MarkupSpan[] {
  return nodes.flatMap((node) => {
    const link = node.target && { link: { url: node.target, hasPreview: false } };
    const attributes: Attributes = { ...inherited, ...ATTRIBUTES_BY_NODE_TYPE[node.type], ...link };
    if (Array.isArray(node.content)) return flattenNodes(node.content, attributes);
    const text: string = ['br', 'newline'].includes(node.type) ? '\n' : (node.content ?? node.name ?? '');
    return { ...attributes, text: text.replaceAll(ZERO_WIDTH_SPACE, '') };
  });
}
