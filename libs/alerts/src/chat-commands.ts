import { getErrorMessage, MINUTE } from '@tgmirror/base';
import type { UpdateRecord } from '@tgmirror/store';
import type { AlertsChat } from './alerts-chat.ts';
import { ChatCommandHandler, isTransientError } from './command-handler.ts';
import type { AlertDeps } from './deps.ts';

const COMMANDS_KEY = 'commands';
const PRIVATE_COMMANDS_KEY = 'private-commands';

/** An older command is skipped, because its sender no longer expects a response. */
const MAX_COMMAND_AGE_MS = 10 * MINUTE;

/** Handles the unread updates of the alerts chat and of private chats, whichever intake stored them. */
export async function handleChatCommands(deps: AlertDeps, chat: AlertsChat): Promise<void> {
  const { store, clock } = deps;
  const chatId = await chat.getChatId();
  await handleUnreadUpdates(deps, chat, COMMANDS_KEY, (after) => store.alerts.listChatUpdates(chatId, after));
  // If the alerts chat is private, only its own user is authorised.
  if (chatId > 0) return;
  await handleUnreadUpdates(deps, chat, PRIVATE_COMMANDS_KEY, (after) =>
    store.alerts.listPrivateUpdates(after, clock.now() - MAX_COMMAND_AGE_MS),
  );
}

/** `cursorKey` names both the lease and the marker that holds the row id of the last handled update. */
async function handleUnreadUpdates(
  deps: AlertDeps,
  chat: AlertsChat,
  cursorKey: string,
  listUpdates: (after: number) => UpdateRecord[],
): Promise<void> {
  const { store, clock, log } = deps;
  const getCursor = (): number => store.alerts.getMarker(cursorKey) ?? 0;
  if (listUpdates(getCursor()).length === 0) return;

  await chat.runWithLease(cursorKey, async (sendGuard) => {
    const handler = new ChatCommandHandler(deps, chat, sendGuard);
    const updates = listUpdates(getCursor());
    for (const [index, { id, receivedAt, payload }] of updates.entries()) {
      const isRecent = clock.now() - receivedAt < MAX_COMMAND_AGE_MS;
      if (!isRecent && index < updates.length - 1) continue;
      if (!sendGuard()) return;
      try {
        if (isRecent) await handler.handleUpdate(JSON.parse(payload));
      } catch (error) {
        if (isTransientError(error)) throw error;
        log.warn({ reason: getErrorMessage(error) }, 'a command in the alerts chat failed');
      }
      await store.write(({ alerts }) => alerts.setMarker(cursorKey, Math.max(id, getCursor())));
    }
  });
}
