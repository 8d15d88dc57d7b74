import { toIsoTime, UserError } from '@tgmirror/base';
import { getUpdateContent, type InboxRow, type UpdateRecord } from '@tgmirror/store';
import type { OperationContext } from '../context.ts';
import type { OperationResult, ParsedInput } from '../contracts/index.ts';
import type { UpdateRow } from '../contracts/updates.ts';
import { resolveChat } from './resolve.ts';

const toNumberOrNull = (value: unknown): number | null => (typeof value === 'number' ? value : null);

/** A parked update is not validated, so any field may be missing or have another type. */
function toUpdateRow(record: UpdateRecord | InboxRow): UpdateRow {
  const update = JSON.parse(record.payload);
  const { kind, body } = getUpdateContent(update);
  const { message_id, date, edit_date, text, caption }: Record<string, unknown> = { ...body };
  const content = text ?? caption;
  return {
    id: record.id,
    update_id: toNumberOrNull(update.update_id),
    kind,
    chat_id: record.chatId || null,
    message_id: toNumberOrNull(message_id),
    date: toNumberOrNull(date),
    edit_date: toNumberOrNull(edit_date),
    text: typeof content === 'string' ? content : null,
    source: record.source,
    received_at: toIsoTime(record.receivedAt),
    error: 'error' in record ? record.error : null,
    update,
    cursor: record.id,
  };
}

export function listUpdates(
  context: OperationContext,
  { chat, kind, parked, limit, cursor }: ParsedInput<'updates.list'>,
): UpdateRow[] {
  const { inbox, updates } = context.store.telegram;
  const filter = { chatId: chat === undefined ? undefined : resolveChat(context, chat), kind, limit, before: cursor };
  return (parked ? inbox.listParked(filter) : updates.list(filter)).map(toUpdateRow);
}

export async function retryUpdates(
  { store, ingester }: OperationContext,
  { id }: ParsedInput<'updates.retry'>,
): Promise<OperationResult<'updates.retry'>> {
  const { inbox } = store.telegram;
  const ids = await store.write(({ telegram }) => telegram.inbox.unpark(id));
  if (id !== undefined && ids.length === 0) {
    throw new UserError(
      'not_found',
      `No parked update has the id ${id}. \`tgmirror updates list --parked\` shows them.`,
    );
  }
  await ingester.drain();
  await ingester.waitUntilProcessed(ids);
  return ids.map((inboxId) => {
    const error = inbox.find(inboxId)?.error ?? null;
    return { id: inboxId, status: error === null ? 'projected' : 'parked', error };
  });
}
