import { getErrorMessage, HOUR, SECOND, UserError } from '@tgmirror/base';
import { isRejectedWith, type Message, unwrapTelegramOutcome } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';
import type { OperationResult, ParsedInput } from '../contracts/index.ts';
import { resolveMessageTarget } from './target.ts';

const MAX_DELETABLE_AGE_MS = 48 * HOUR;

export async function deleteMessage(
  context: OperationContext,
  input: ParsedInput<'delete'>,
): Promise<OperationResult<'delete'>> {
  const { ref, params, stored } = resolveMessageTarget(context, input.ref);
  const retractCommand = `\`tgmirror publications retract ${ref}\``;
  if (stored && context.clock.now() - stored.date * SECOND >= MAX_DELETABLE_AGE_MS) {
    throw new UserError(
      'refused',
      `Bots can delete only messages under 48 hours old. Delete it in Telegram, and run ${retractCommand}.`,
    );
  }
  const albumIds = input.album ? listAlbumMessageIds(context, stored) : undefined;
  const outcome = await (albumIds
    ? context.getTelegramClient().call('deleteMessages', { chat_id: params.chat_id, message_ids: albumIds })
    : context.getTelegramClient().call('deleteMessage', params));
  // Telegram returns the same error when the bot has left the chat, so it does not justify a retraction.
  if (isRejectedWith(outcome, /message to delete not found/i)) {
    throw new UserError(
      'not_found',
      `Telegram cannot find ${ref}. If it was deleted, remove its copies with ${retractCommand}.`,
    );
  }
  unwrapTelegramOutcome(outcome);

  const deleted = albumIds ?? [params.message_id];
  try {
    if (typeof params.chat_id === 'number') await context.mirroring.handleDeletedMessages(params.chat_id, deleted);
  } catch (error) {
    throw new UserError(
      'unavailable',
      `${ref} is deleted, but its copies are not (${getErrorMessage(error)}). Run ${retractCommand}.`,
    );
  }
  return { ref, deleted };
}

function listAlbumMessageIds({ store }: OperationContext, stored: Message | undefined): number[] | undefined {
  if (!stored)
    throw new UserError(
      'not_found',
      'The message is not stored, so its album is unknown. Delete each part separately.',
    );
  if (!stored.media_group_id) return undefined;
  const parts = store.telegram.messages.listBySource(stored.chat.id, { mediaGroupId: stored.media_group_id });
  return parts.map((part) => part.message_id);
}
