import { unwrapTelegramOutcome } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';
import type { OperationResult, ParsedInput } from '../contracts/index.ts';
import { checkTextLength } from './text.ts';

export async function answerCallbackQuery(
  context: OperationContext,
  { callback_id, text, alert }: ParsedInput<'answer'>,
): Promise<OperationResult<'answer'>> {
  checkTextLength('answer', text);
  const params = { callback_query_id: callback_id, text, show_alert: alert };
  unwrapTelegramOutcome(await context.getTelegramClient().call('answerCallbackQuery', params));
  return { callback_id, answered: true };
}
