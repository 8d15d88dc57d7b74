import { UserError } from '@tgmirror/base';
import type { OperationContext } from './context.ts';

/**
 * Calls `send` with `chatId`. If Telegram rejects it with `migrate_to_chat_id`, nothing was sent, so this records the
 * migration and calls `send` once more with the supergroup's id. `send` must not refer to a message of that chat:
 * message ids restart in a supergroup.
 */
export async function sendFollowingMigration<Id extends number | string, Result>(
  { mirroring }: OperationContext,
  chatId: Id,
  send: (chatId: Id | number) => Promise<Result>,
): Promise<Result> {
  try {
    return await send(chatId);
  } catch (error) {
    const supergroupId = error instanceof UserError ? error.details.migrate_to_chat_id : undefined;
    if (typeof supergroupId !== 'number' || typeof chatId !== 'number') throw error;
    await mirroring.write((transaction) =>
      mirroring.planner.followMigration(transaction, { groupId: chatId, supergroupId }, { via: 'feed' }),
    );
    return send(supergroupId);
  }
}
