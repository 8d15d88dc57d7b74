import { listSuspicions } from '@tgmirror/deletions';
import type { OperationContext } from '../context.ts';
import { createDeletionDeps } from '../deletions.ts';
import { type AccountLabeler, createAccountLabeler } from './accounts.ts';
import type { PostView } from './schemas.ts';

/** The values that one query computes once for all of its posts. */
export interface ViewContext extends OperationContext {
  getAccountLabel: AccountLabeler;
  /** By source id, oldest first. */
  possibleDeletions: Map<number, PostView['possible_deletion']>;
}

export function createViewContext(context: OperationContext): ViewContext {
  const deletions = listSuspicions(createDeletionDeps(context));
  const byChat = Map.groupBy(deletions, ({ chatId }) => chatId);
  const entries = deletions.map(({ sourceId, chatId, doubt, reason }) => {
    const text = doubt === 'route-asks' ? 'Its route asks before it deletes copies.' : reason;
    return [sourceId, { reason: text, chat_count: byChat.get(chatId)?.length ?? 1 }] as const;
  });
  return { ...context, getAccountLabel: createAccountLabeler(context), possibleDeletions: new Map(entries) };
}
