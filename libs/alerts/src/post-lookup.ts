import type { Source } from '@tgmirror/store';
import { getSourceKey, type Message } from '@tgmirror/telegram';
import type { AlertDeps } from './deps.ts';

const MAX_CANDIDATE_COUNT = 100;

export const findSource = ({ store }: AlertDeps, message: Message): Source | undefined =>
  store.social.sources.find(getSourceKey(message));

/** The mirrored post that `forward` is a forward of. */
export function findForwardedSource(deps: AlertDeps, forward: Message): Source | undefined {
  const { messages } = deps.store.telegram;
  const origin = forward.forward_origin;
  if (!origin) return undefined;
  if (origin.type === 'channel') {
    const original = messages.find(origin.chat.id, origin.message_id);
    return original && findSource(deps, original);
  }
  // A forward from a group names no message, so the original is identified by its date, sender and text.
  const senderId = origin.type === 'user' ? origin.sender_user.id : undefined;
  const matches = messages
    .list({ since: origin.date, until: origin.date, limit: MAX_CANDIDATE_COUNT })
    .map(({ payload }): Message => JSON.parse(payload))
    .filter((message) => getText(message) === getText(forward) && (!senderId || message.from?.id === senderId))
    .flatMap((message) => findSource(deps, message) ?? []);
  return new Set(matches.map(({ id }) => id)).size === 1 ? matches[0] : undefined;
}

const getText = ({ text, caption }: Message): string | undefined => text ?? caption;

/** Whether `message` is a part of an album other than the first. */
export function isLaterAlbumPart({ store }: AlertDeps, { chat, message_id, media_group_id }: Message): boolean {
  if (!media_group_id) return false;
  const [first] = store.telegram.messages.listBySource(chat.id, { mediaGroupId: media_group_id });
  return first !== undefined && first.message_id < message_id;
}
