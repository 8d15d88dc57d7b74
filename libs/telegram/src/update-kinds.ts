import type { Update } from '@grammyjs/types';

export type UpdateKind = Exclude<keyof Update, 'update_id'>;

/** Every update kind. Telegram's default `allowed_updates` omits reactions and member changes, so all are listed. */
export const UPDATE_KINDS = [
  'message',
  'edited_message',
  'channel_post',
  'edited_channel_post',
  'guest_message',
  'message_reaction',
  'message_reaction_count',
  'callback_query',
  'widget_query',
  'shared_widget_query',
  'inline_query',
  'chosen_inline_result',
  'poll',
  'poll_answer',
  'stopped_message_generation',
  'my_chat_member',
  'chat_member',
  'chat_join_request',
  'chat_boost',
  'removed_chat_boost',
  'managed_bot',
  'business_connection',
  'business_message',
  'edited_business_message',
  'deleted_business_messages',
  'shipping_query',
  'pre_checkout_query',
  'purchased_paid_media',
  'subscription',
] as const satisfies readonly UpdateKind[];
