import { parse } from 'discord-markdown-parser';

type MarkdownNode = ReturnType<typeof parse>[number];

/** A range of displayed text. `styles` are its enclosing Markdown rules, such as `strong`, `spoiler` and `link`. */
export interface DisplayedRange {
  text: string;
  styles: string[];
  url?: string;
}

/** Returns what Discord's app displays for `content`. A mention or a timestamp is displayed as its type, in brackets. */
export const displayContent = (content: string): DisplayedRange[] =>
  parse(content, 'extended').flatMap((node) => displayNode(node, { styles: [] }));

function displayNode(node: MarkdownNode, parent: Omit<DisplayedRange, 'text'>): DisplayedRange[] {
  const { type, content, target, name } = node;
  if (type === 'br' || type === 'newline') return [{ ...parent, text: '\n' }];
  if (type === 'twemoji') return [{ ...parent, text: name }];
  const styles = ['text', 'escape', 'emoticon'].includes(type) ? parent.styles : [...parent.styles, type];
  const attributes = { styles, url: target ?? parent.url };
  if (Array.isArray(content)) return content.flatMap((child) => displayNode(child, attributes));
  return [{ ...attributes, text: (content ?? `[${type}]`).replaceAll('\u200b', '') }];
}

/** The part of `allowed_mentions` that decides who is notified. */
export interface AllowedMentions {
  parse?: string[] | null | undefined;
  users?: string[] | null | undefined;
  roles?: string[] | null | undefined;
}

/** Returns who `content` notifies. The server finds mentions without parsing Markdown, so no escape prevents one. */
export function listPings(content: string, allowed: AllowedMentions | null | undefined): string[] {
  return [...content.matchAll(/@(everyone|here)|<@!?(\d+)>|<@&(\d+)>/g)].flatMap(([, group, userId, roleId]) => {
    const target = group ?? userId ?? roleId ?? '';
    const type = group ? 'everyone' : userId ? 'users' : 'roles';
    const isAllowed =
      !allowed || allowed.parse?.includes(type) || (type !== 'everyone' && allowed[type]?.includes(target));
    return isAllowed ? target : [];
  });
}
