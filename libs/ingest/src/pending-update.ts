import { getErrorMessage } from '@tgmirror/base';
import {
  getUpdateChatId,
  getUpdateContent,
  type InboxRow,
  type MirrorRequest,
  type ReceivedUpdate,
  type UpdateOrigin,
} from '@tgmirror/store';
import type { Update } from '@tgmirror/telegram';
import { computeUpdateDigest, type EncodedUpdate, parseUpdate } from './update.ts';

/** An update that is not yet projected. */
export interface PendingUpdate {
  /** Undefined if the update bypassed the inbox. */
  inboxId?: number;
  chatId: number;
  mirror: MirrorRequest | undefined;
  received: ReceivedUpdate;
  /** Set if the stored payload is invalid. */
  validationError?: string;
}

export function toPendingUpdate(
  { update, payload, digest, searchEntry }: EncodedUpdate,
  { botId, source, mirror }: UpdateOrigin,
  receivedAt: number,
): PendingUpdate {
  const messagePayload = sliceMessagePayload(update, payload);
  const received = { update, payload, messagePayload, digest, searchEntry, botId, source, receivedAt };
  return { chatId: getUpdateChatId(getUpdateContent(update).body) ?? 0, mirror, received };
}

/** The JSON of the message in `update`, taken from its `payload`. Undefined unless it has Telegram's two fields. */
function sliceMessagePayload(update: Update, payload: string): string | undefined {
  const [firstKey, kind, ...otherKeys] = Object.keys(update);
  const prefix = `{"${firstKey}":${update.update_id},"${kind}":`;
  return otherKeys.length === 0 && payload.startsWith(prefix) ? payload.slice(prefix.length, -1) : undefined;
}

export function parseInboxRow(row: InboxRow): PendingUpdate {
  const { id: inboxId, chatId, payload, source, receivedAt } = row;
  const mirror = row.mirror === null ? undefined : JSON.parse(row.mirror);
  const { update, digest, validationError } = parsePayload(payload);
  const received = { update, payload, digest, botId: row.botId ?? undefined, source, receivedAt };
  return { inboxId, chatId, mirror, received, validationError };
}

function parsePayload(payload: string): { update: Update; digest: string; validationError?: string } {
  try {
    const update = parseUpdate(JSON.parse(payload));
    return { update, digest: computeUpdateDigest(update) };
  } catch (error) {
    return { update: { update_id: 0 }, digest: '', validationError: getErrorMessage(error) };
  }
}
