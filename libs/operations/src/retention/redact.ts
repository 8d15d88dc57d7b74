/** The fields that say whose an object is. A message that forwards someone's words counts as theirs. */
const OWNER_FIELDS = new Set([
  'from',
  'user',
  'chat',
  'contact',
  'actor_chat',
  'voter_chat',
  'sender_chat',
  'sender_user',
  'origin',
  'forward_origin',
  'forward_from',
  'forward_from_chat',
  'old_chat_member',
  'new_chat_member',
]);
/** The fields whose removal also removes the `quote` beside them. */
const QUOTED_FIELDS = new Set(['reply_to_message', 'external_reply']);

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

function belongsTo(value: unknown, peerId: number): boolean {
  if (!isObject(value)) return false;
  if (value.id === peerId || value.user_id === peerId) return true;
  return Object.entries(value).some(([field, child]) => OWNER_FIELDS.has(field) && belongsTo(child, peerId));
}

/** A Bot API object without the parts that belong to the user or chat `peerId`. Undefined if all of it does. */
export function redactPeer(value: unknown, peerId: number): unknown {
  if (belongsTo(value, peerId)) return undefined;
  if (Array.isArray(value)) return value.map((item) => redactPeer(item, peerId)).filter((item) => item !== undefined);
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([field, child]) => [field, redactPeer(child, peerId)] as const);
  const isQuoteRemoved = entries.some(([field, child]) => QUOTED_FIELDS.has(field) && child === undefined);
  return Object.fromEntries(entries.filter(([field]) => !isQuoteRemoved || field !== 'quote'));
}

/** Like `redactPeer`, for an update, which belongs to the owner of its content. */
export function redactUpdate(update: object, peerId: number): unknown {
  return Object.values(update).some((body) => belongsTo(body, peerId)) ? undefined : redactPeer(update, peerId);
}
