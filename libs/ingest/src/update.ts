import { assertBoundedValue, computeDigest, MAX_UPDATE_BYTES, parseOrThrow, UserError } from '@tgmirror/base';
import { getUpdateContent, getUpdateMessage, isMessageKind, type ReceivedUpdate } from '@tgmirror/store';
import type { Message, Update } from '@tgmirror/telegram';
import { getUpdateSchemas } from './update-schema.ts';

/** Well above the depth of rich messages, which are Telegram's deepest. */
export const MAX_UPDATE_DEPTH = 64;

type Json = Record<string, unknown>;

const isObject = (value: unknown): value is Json => typeof value === 'object' && value !== null;

/** Validates one untrusted update. A bare message is wrapped in an update of the matching kind, without an id. */
export function parseUpdate(value: unknown): Update {
  if (!isObject(value) || Array.isArray(value)) {
    throw new UserError('invalid', 'An update must be a JSON object, such as {"update_id": 1, "message": {…}}.');
  }
  assertBoundedValue(value, { maxDepth: MAX_UPDATE_DEPTH, maxBytes: MAX_UPDATE_BYTES });
  // Bot libraries serialize omitted fields as null.
  const cleaned = containsNull(value) ? (removeNullFields(value, false) as Json) : value;
  const isBare = 'message_id' in cleaned;
  const update = isBare ? { [inferUpdateKind(cleaned)]: cleaned } : cleaned;
  const { kind, body } = getUpdateContent(update);
  const { updateId, message, others } = getUpdateSchemas();
  const schema = isMessageKind(kind) ? message : others.get(kind);
  parseOrThrow(updateId, update.update_id, { basePath: ['update_id'], maxIssueCount: 1 });
  if (schema) parseOrThrow(schema, body, { basePath: isBare ? [] : [kind], maxIssueCount: 1 });
  else validateUnknownKind(update);
  return update as unknown as Update;
}

/** The ordinary message in `update`. Business, guest, ephemeral and inaccessible ones are never mirrored. */
export function getMirrorableMessage(update: Update): { message: Message; isEdit: boolean } | undefined {
  const content = getUpdateMessage(update);
  return content?.scope === '' ? { message: content.message, isEdit: content.isEdit } : undefined;
}

/** Independent of field order. The audit log stores these digests, so the algorithm must not change. */
export const computeUpdateDigest = (update: Update): string => computeDigest(removeNullFields(update, true));

/** A validated update, with the values that are stored for it. */
export type EncodedUpdate = Pick<ReceivedUpdate, 'update' | 'payload' | 'digest' | 'searchEntry'>;

/** `update` must be validated. */
export const encodeUpdate = (update: Update): EncodedUpdate => ({
  update,
  payload: JSON.stringify(update),
  digest: computeUpdateDigest(update),
});

function inferUpdateKind(message: Partial<Message>): string {
  const baseKind = message.chat?.type === 'channel' ? 'channel_post' : 'message';
  const kind = message.business_connection_id ? 'business_message' : baseKind;
  return message.edit_date ? `edited_${kind}` : kind;
}

function validateUnknownKind(update: Json): void {
  const malformedKind = Object.keys(update).find((kind) => isMessageKind(kind) || getUpdateSchemas().others.has(kind));
  if (malformedKind) throw new UserError('invalid', `${malformedKind}: expected an object, as Telegram sends it`);
  if (update.update_id === undefined) {
    const hint =
      'messages' in update || 'chats' in update ? ' For a Telegram Desktop export, use `tgmirror import`.' : '';
    throw new UserError(
      'invalid',
      `update_id: missing, and there is no message_id either, so the value is not an update.${hint}`,
    );
  }
}

const containsNull = (value: Json): boolean =>
  Object.values(value).some((child) => child === null || (isObject(child) && containsNull(child)));

/** A copy without null fields. */
function removeNullFields(value: unknown, sorted: boolean): unknown {
  if (!isObject(value)) return value;
  if (Array.isArray(value)) return value.map((item) => removeNullFields(item, sorted));
  const copy: Json = {};
  for (const key of sorted ? Object.keys(value).sort() : Object.keys(value)) {
    if (value[key] !== null && key !== '__proto__') copy[key] = removeNullFields(value[key], sorted);
  }
  return copy;
}
