import { unwrapTelegramOutcome } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';
import type { OperationResult, ParsedInput } from '../contracts/index.ts';
import { resolveMessageTarget } from './target.ts';

export async function pinMessage(
  context: OperationContext,
  input: ParsedInput<'pin'>,
): Promise<OperationResult<'pin'>> {
  const { ref, params } = resolveMessageTarget(context, input.ref);
  const client = context.getTelegramClient();
  if (input.unpin) unwrapTelegramOutcome(await client.call('unpinChatMessage', params));
  else unwrapTelegramOutcome(await client.call('pinChatMessage', { ...params, disable_notification: input.silent }));
  return { ref, pinned: !input.unpin };
}
