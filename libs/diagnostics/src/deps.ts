import type { Logger } from '@tgmirror/base';
import type { ChatSelector, Config } from '@tgmirror/config';
import type { Provider } from '@tgmirror/provider-sdk';
import type { Store } from '@tgmirror/store';
import type { TelegramClient } from '@tgmirror/telegram';
import type { Finding } from './finding.ts';

export interface DiagnosticsDeps {
  config: Config;
  log: Logger;
  /** The checks only read. */
  store: Pick<Store, 'social' | 'telegram'>;
  /** Throws a `config` error if no bot token is set. */
  getTelegramClient(): TelegramClient;
  /** The provider of the configured account with this name. */
  getProvider(account: string): Promise<Provider>;
  /** Warns of each signature that an account is charged for. */
  checkSignatureCosts(): Promise<Finding[]>;
  getIntakeState(): { problem: string | null; paused: string | null };
  /** The chat that alerts for `selector` are sent to, after username pinning and group migration. */
  resolveAlertsChat(selector: ChatSelector): ChatSelector;
}
