import type { Clock, Logger } from '@tgmirror/base';
import type { AccountConfig, Config, ProviderName } from '@tgmirror/config';
import type { Status } from '@tgmirror/publication';
import type { Account, Source, Store } from '@tgmirror/store';
import type { Message, TelegramClient } from '@tgmirror/telegram';

/** The fields of an `accounts.list` row that `/status` shows. */
export interface AccountSummary {
  account: string;
  provider: ProviderName;
  state: string;
  reason: string | null;
  publications: Record<Status, number>;
  last_post_at: string | null;
}

export interface RetractionResult {
  account: string;
  status: Status;
  reason: string | null;
}

/** A post that may have been deleted in Telegram, and awaits the operator's decision. */
export interface DeletionSummary {
  source: Source;
  reason: string;
  detectedAt: number;
}

/** One possible deletion, or those of a chat that were detected by a given time. */
export type DeletionSelector = { ref: string } | { chat: string; detectedBy: number };

export interface AlertDeps {
  config: Config;
  clock: Clock;
  log: Logger;
  /** Identifies this process in leases. */
  owner: string;
  store: Store;
  /** Throws a `config` error if no bot token is set. */
  getTelegramClient(): TelegramClient;
  getIntakeState(): { problem: string | null; paused: string | null; gap: { from: string; message: string } | null };
  getQueueStatus(): { available: boolean; paused: string[]; problem: string | null };
  /** Null without a data directory. */
  getDiskUsage(): { free_mb: number; low: boolean } | null;
  listEventReceivers(): { receiver: string; oldest_at: string | null; error: string | null }[];
  isUnroutedQuotaSpent(): boolean;
  /** The bot's last known membership in each routed chat. */
  listMemberships(): { chatId: number; name: string; isMember: boolean }[];
  listAccounts(): AccountSummary[];
  /** Why the account cannot publish now, or undefined if it can. */
  describeAccountBlock(account: Account): string | undefined;
  /** A configuration change that the account `name` requires before a deadline. */
  findAccountNotice(name: string, account: AccountConfig): string | undefined;
  /** Throws `not_found` if the message is not stored. */
  getStoredMessage(ref: string): Message;
  listPublications(ref: string): (RetractionResult & { urls: string[] })[];
  retractPost(ref: string): Promise<RetractionResult[]>;
  retryPost(ref: string): Promise<unknown>;
  replacePost(ref: string): Promise<unknown>;
  /** Oldest first. */
  listPossibleDeletions(): DeletionSummary[];
  confirmDeletions(selector: DeletionSelector): Promise<{ posts: number; publications: RetractionResult[] }>;
  dismissDeletions(selector: DeletionSelector): Promise<{ posts: number }>;
  /** Where deletions are not detected. `chatId` is null if the problem applies to every chat. */
  listProbeProblems(): { chatId: number | null; code: string; message: string; fix: string }[];
  /** Calls `send` with `chatId`, and again with the supergroup's id if Telegram reports that the group has migrated. */
  sendFollowingMigration(chatId: number, send: (chatId: number) => Promise<void>): Promise<void>;
}
