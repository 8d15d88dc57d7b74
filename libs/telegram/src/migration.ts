import type { Message } from '@grammyjs/types';

/** The id of a basic group is negative and above this. Supergroups and channels have lower ids. */
export const BASIC_GROUP_ID_BOUND = -1_000_000_000_000;

/** The upgrade of a basic group to a supergroup. */
export interface ChatMigration {
  groupId: number;
  supergroupId: number;
}

/** The migration that `message` reports, if it is the service message of either chat. */
export function getMigration({ chat, migrate_to_chat_id, migrate_from_chat_id }: Message): ChatMigration | undefined {
  if (migrate_to_chat_id) return { groupId: chat.id, supergroupId: migrate_to_chat_id };
  return migrate_from_chat_id ? { groupId: migrate_from_chat_id, supergroupId: chat.id } : undefined;
}
