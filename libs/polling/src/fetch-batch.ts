import { SECOND } from '@tgmirror/base';
import type { BotState } from '@tgmirror/store';
import type { CallOptions, TelegramClient, TelegramOutcome, Update, UpdateKind } from '@tgmirror/telegram';
import type { PollPlan } from './plan.ts';

/** Added to the long-poll timeout to give the request timeout. */
const RESPONSE_MARGIN_MS = 15 * SECOND;

export interface BatchRequest {
  plan: PollPlan;
  bot: BotState;
  filter: readonly UpdateKind[];
}

/** Calls `getUpdates` once. For a bot that is paused by a webhook, `getWebhookInfo` first checks that it is removed. */
export async function fetchBatch(
  client: TelegramClient,
  { plan, bot, filter }: BatchRequest,
  options: CallOptions,
): Promise<TelegramOutcome<Update[]>> {
  if (bot.pause === 'webhook') {
    const info = await client.call('getWebhookInfo', {}, options);
    if (info.kind !== 'ok') return info;
    if (info.result.url) return { kind: 'refused', code: 409, description: 'the webhook is still set' };
  }
  const outcome = await client.call(
    'getUpdates',
    { offset: bot.offset ?? undefined, limit: plan.limit, timeout: plan.timeoutSeconds, allowed_updates: filter },
    { ...options, timeoutMs: plan.timeoutSeconds * SECOND + RESPONSE_MARGIN_MS },
  );
  if (outcome.kind === 'ok' && !isUpdateList(outcome.result))
    return { kind: 'unknown', reason: 'not a list of updates' };
  return outcome;
}

/** The only validation at intake. Ingest validates the other fields, and parks an update that it cannot project. */
export function hasUpdateId(value: unknown): value is Update {
  return typeof value === 'object' && value !== null && 'update_id' in value && Number.isSafeInteger(value.update_id);
}

const isUpdateList = (result: unknown): boolean => Array.isArray(result) && result.every(hasUpdateId);
