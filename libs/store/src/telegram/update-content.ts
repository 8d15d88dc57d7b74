import type { Chat, Message, Update, User } from '@tgmirror/telegram';

const MESSAGE_KINDS = new Map([
  ['message', ''],
  ['edited_message', ''],
  ['channel_post', ''],
  ['edited_channel_post', ''],
  ['business_message', 'business'],
  ['edited_business_message', 'business'],
  ['guest_message', 'guest'],
]);

/** The fields that updates of many kinds, known or not, have in common. */
export interface UpdateBody {
  chat?: Chat;
  from?: User;
  user?: User;
  message?: { chat?: Chat; date?: number };
  date?: number;
  edit_date?: number;
  media_group_id?: string;
}

export interface UpdateMessage {
  message: Message;
  isEdit: boolean;
  /** Empty for an ordinary message. Otherwise distinguishes the message from an ordinary one with the same ids. */
  scope: string;
}

export const isMessageKind = (kind: string): boolean => MESSAGE_KINDS.has(kind);

/** The kind and body of `update`. Accepts any object, because the inbox holds updates that are not validated. */
export function getUpdateContent(update: object): { kind: string; body: UpdateBody } {
  let first: { kind: string; body: UpdateBody } | undefined;
  for (const kind in update) {
    const body: unknown = update[kind as keyof object];
    if (typeof body !== 'object' || body === null) continue;
    if (isMessageKind(kind)) return { kind, body };
    first ??= { kind, body };
  }
  return first ?? { kind: 'unknown', body: {} };
}

export function getUpdateChatId(body: UpdateBody): number | undefined {
  const id = (body.chat ?? body.message?.chat)?.id;
  return Number.isSafeInteger(id) ? id : undefined;
}

/** The message in `update`. Undefined for an inaccessible message (date 0), which has no content. */
export function getUpdateMessage(update: Update): UpdateMessage | undefined {
  const { kind, body } = getUpdateContent(update);
  const kindScope = MESSAGE_KINDS.get(kind);
  if (kindScope === undefined || !body.date) return undefined;
  const message = body as Message;
  return { message, isEdit: kind.startsWith('edited_'), scope: getMessageScope(message, kindScope) };
}

function getMessageScope(message: Message, kindScope: string): string {
  if (message.business_connection_id) return `business:${message.business_connection_id}`;
  if (message.guest_query_id) return 'guest';
  if (message.message_id === 0) return `ephemeral:${message.ephemeral_message_id ?? message.date}`;
  return kindScope;
}
