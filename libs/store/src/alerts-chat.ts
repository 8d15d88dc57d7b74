import type { ChatSelector } from '@tgmirror/config';
import type { StoreReader } from './readers.ts';

/** The marker that holds the chat id to which `selector` first resolved. */
export const getAlertsChatKey = (selector: ChatSelector): string => `chat:${selector}`;

/** Resolves `selector` to the first owner of its username, and a migrated group to its supergroup. */
export function resolveAlertsChat({ alerts, telegram }: StoreReader, selector: ChatSelector): ChatSelector {
  const chat = alerts.getMarker(getAlertsChatKey(selector)) ?? selector;
  return typeof chat === 'number' ? telegram.chats.getCurrentId(chat) : chat;
}
