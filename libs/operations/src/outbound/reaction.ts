import { UserError } from '@tgmirror/base';
import { isRejectedWith, parseReaction, REACTION_EMOJI, unwrapTelegramOutcome } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';
import type { OperationResult, ParsedInput } from '../contracts/index.ts';
import { resolveMessageTarget } from './target.ts';

export async function setReaction(
  context: OperationContext,
  input: ParsedInput<'react'>,
): Promise<OperationResult<'react'>> {
  const { ref, params } = resolveMessageTarget(context, input.ref);
  const reaction = input.emoji ? parseReaction(input.emoji) : undefined;
  if (input.emoji && !reaction)
    throw new UserError('invalid', `A bot may react with one of: ${REACTION_EMOJI.join(' ')}`);
  const { store } = context;
  const { chat_id: chatId, message_id: messageId } = params;
  const saveReaction = async (hasReaction: boolean): Promise<void> => {
    if (typeof chatId === 'number')
      await store.write(({ deletions }) => deletions.setBotReaction(chatId, messageId, hasReaction));
  };
  const hadReaction = typeof chatId === 'number' && store.deletions.hasBotReaction(chatId, messageId);
  // Stored before the request, because a deletion probe that does not know of the reaction removes it.
  if (reaction) await saveReaction(true);
  const outcome = await context
    .getTelegramClient()
    .call('setMessageReaction', { ...params, reaction: reaction ? [reaction] : [] });
  const isAlreadyCleared = !reaction && isRejectedWith(outcome, /REACTION_EMPTY/);
  if (reaction && outcome.kind !== 'ok' && outcome.kind !== 'unknown') await saveReaction(hadReaction);
  if (!isAlreadyCleared) unwrapTelegramOutcome(outcome);
  if (!reaction) await saveReaction(false);
  return { ref, emoji: reaction?.emoji ?? null };
}
