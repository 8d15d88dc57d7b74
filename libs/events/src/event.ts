import { toIsoTime } from '@tgmirror/base';
import { type Cause, getRemoteUrls, type Status } from '@tgmirror/publication';
import type { OutboxRow, StoreReader } from '@tgmirror/store';
import { formatRef } from '@tgmirror/telegram';

export interface AccountEventData {
  account: string;
  provider: string;
  reason: string | null;
}

/** The publication as it was at the change. */
export interface PublicationEventData extends AccountEventData {
  id: number;
  /** The message, as commands accept it. */
  ref: string;
  chat_id: number;
  message_id: number;
  status: Status;
  /** Null for a new publication. */
  previous_status: Status | null;
  cause: Cause | null;
  revision: number;
  urls: string[];
}

export type MirrorEvent = { timestamp: string } & (
  | { type: `publication.${Status}`; data: PublicationEventData }
  | { type: 'account.paused' | 'account.resumed'; data: AccountEventData }
);

/** `id` is the same each time that the event is delivered. */
export interface EventMessage {
  id: string;
  event: MirrorEvent;
}

export function toEventMessage({ social }: Pick<StoreReader, 'social'>, row: OutboxRow): EventMessage {
  const { type, reason, chatId, messageId } = row;
  const { name = '', provider = '' } = social.accounts.get(row.accountId) ?? {};
  const account = { account: name, provider, reason };
  const data =
    chatId === null || messageId === null
      ? account
      : {
          id: row.subject,
          ref: formatRef(chatId, messageId),
          chat_id: chatId,
          message_id: messageId,
          ...account,
          status: type.slice('publication.'.length),
          previous_status: row.previousStatus,
          cause: row.cause,
          revision: row.revision,
          urls: getRemoteUrls(row.remoteState),
        };
  return { id: `msg_${row.messageKey}`, event: { type, timestamp: toIsoTime(row.createdAt), data } as MirrorEvent };
}
