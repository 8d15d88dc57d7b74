import type { PostKind } from '@tgmirror/config';
import { getAttachment, type Message } from '@tgmirror/telegram';
import type { Post, PostItem } from '../post.ts';

const FILELESS_KINDS = ['poll', 'checklist', 'location', 'contact', 'dice', 'story'] as const;

/** Returns the fields of a post that only rules read. Each is absent for a channel's plain text post. */
export function extractRuleAttributes(
  messages: readonly Message[],
  items: readonly PostItem[],
): Pick<Post, 'kinds' | 'sender'> {
  const [first] = messages;
  const sender = first?.sender_chat ?? first?.from;
  const kinds = first?.rich_message ? items.flatMap(getItemKind) : messages.flatMap(getMessageKind);
  return {
    kinds: kinds.length > 0 ? [...new Set(kinds)] : undefined,
    sender: sender && sender.id !== first?.chat.id ? { id: sender.id, username: sender.username } : undefined,
  };
}

function getMessageKind(message: Message): PostKind | [] {
  return getAttachment(message)?.kind ?? FILELESS_KINDS.find((kind) => message[kind]) ?? [];
}

function getItemKind(item: PostItem): PostKind | [] {
  if (item.kind === 'unsupported') return [];
  return item.kind === 'image' ? 'photo' : item.loops ? 'animation' : 'video';
}
