import { isLoggedOut, unwrapTelegramOutcome } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';
import type { OperationResult } from '../contracts/index.ts';

/** Succeeds if the bot is already logged out, so that it can be repeated after a lost response. */
export async function logOutBot(context: OperationContext): Promise<OperationResult<'bot.logout'>> {
  const outcome = await context.getTelegramClient().call('logOut', {});
  if (!isLoggedOut(outcome)) unwrapTelegramOutcome(outcome);
  return { server: new URL(context.config.telegram.api_url).origin };
}
