import type { ChatSelector, Config } from '@tgmirror/config';
import type { Planner } from '@tgmirror/planning';
import { getUpdateContent, getUpdateMessage, resolveAlertsChat, type Store, type Transaction } from '@tgmirror/store';
import { type Chat, getMigration } from '@tgmirror/telegram';
import type { PendingUpdate } from './pending-update.ts';

const MB = 1024 * 1024;
/** The cloud Bot API's limit, reserved for a file whose size Telegram omits. */
const UNKNOWN_FILE_BYTES = 20 * MB;
/** Updates always have this share of the quota, and at least 1 MB, so that files cannot exclude all text. */
const MIN_UPDATE_SHARE = 0.1;
/** An update is stored in the audit log, as a message, as text and in the search index, each with its indexes. */
const STORED_BYTES_PER_PAYLOAD_BYTE = 6;
/** Each entity's row repeats its text. */
const STORED_BYTES_PER_ENTITY_UNIT = 3;

export interface UnroutedQuotaOptions {
  store: Store;
  config: Config;
  planner: Planner;
  /** Whether the next reload may add a route from the chat that has one of `selectors`. */
  isRouteExpected?(selectors: ChatSelector[]): boolean;
}

/** Bounds what the chats that no route names can store: `media.unrouted_quota_mb` and `telegram.record`. */
export class UnroutedQuota {
  readonly #options: UnroutedQuotaOptions;
  /** The bytes of the downloads that are not committed yet. */
  #reservedBytes = 0;

  constructor(options: UnroutedQuotaOptions) {
    this.#options = options;
  }

  /** Whether `telegram.record` excludes the update. */
  isIgnored(pending: PendingUpdate): boolean {
    return (
      this.#options.config.telegram.record === 'routed' && !this.#isExempt(pending) && !this.#isRouteExpected(pending)
    );
  }

  /** Returns the bytes that the update counts against the quota, or undefined if it must not be stored. */
  admitUpdate({ telegram, clock }: Transaction, pending: PendingUpdate): number | undefined {
    if (this.#isExempt(pending)) return 0;
    if (this.#options.config.telegram.record === 'routed') return this.#isRouteExpected(pending) ? 0 : undefined;
    const bytes = estimateStoredBytes(pending);
    const { unroutedFileBytes: fileBytes, unroutedUpdateBytes: updateBytes } = telegram.usage.get();
    const limit = Math.max(this.#limitBytes - fileBytes, this.#limitBytes * MIN_UPDATE_SHARE, MB);
    if (updateBytes + bytes <= limit || telegram.updates.has(pending.received)) return bytes;
    if (this.#isRouteExpected(pending)) return 0;
    telegram.usage.recordDrop(clock.now());
    return undefined;
  }

  /** Whether a file fits beside what is committed. */
  fitsFile(bytes: number): boolean {
    if (bytes === 0) return true;
    const { unroutedFileBytes: fileBytes, unroutedUpdateBytes: updateBytes } = this.#options.store.telegram.usage.get();
    return fileBytes + updateBytes + bytes <= this.#limitBytes;
  }

  /** Whether a download fits beside what is committed and the other downloads. */
  canReserveFile(size: number | undefined): boolean {
    return this.fitsFile(this.#reservedBytes + (size || 1));
  }

  /** Returns the bytes to pass to `releaseFile`. */
  reserveFile(size: number | undefined): number {
    const bytes = size || UNKNOWN_FILE_BYTES;
    this.#reservedBytes += bytes;
    return bytes;
  }

  releaseFile(reservedBytes: number): void {
    this.#reservedBytes -= reservedBytes;
  }

  get #limitBytes(): number {
    return this.#options.config.media.unrouted_quota_mb * MB;
  }

  /** It reads the configuration file, so it is asked only about an update that would be dropped. */
  #isRouteExpected({ received }: PendingUpdate): boolean {
    const chat = findChat(received.update);
    if (!chat || !this.#options.isRouteExpected) return false;
    const username = chat.type === 'private' ? undefined : chat.username?.toLowerCase();
    return this.#options.isRouteExpected(username ? [chat.id, username] : [chat.id]);
  }

  /** The quota is for live traffic: not for an archive that the operator loads, a handover, or what the bot sends. */
  #isExempt({ mirror, received: { update, source } }: PendingUpdate): boolean {
    if (!mirror || mirror.via === 'handover' || source === 'outbound') return true;
    const { config, planner, store } = this.#options;
    const chat = findChat(update);
    if (!chat) return false;
    if (planner.isRouted(chat)) return true;
    const migration = update.message && getMigration(update.message);
    if (migration && planner.isRouted({ id: migration.groupId, type: 'group', title: '' })) return true;
    const alertsChat = config.alerts.chat;
    return alertsChat !== undefined && resolveAlertsChat(store, alertsChat) === chat.id;
  }
}

function findChat(update: PendingUpdate['received']['update']): Chat | undefined {
  const { body } = getUpdateContent(update);
  return body.chat ?? body.message?.chat;
}

function estimateStoredBytes({ received }: PendingUpdate): number {
  const message = getUpdateMessage(received.update)?.message;
  const entities = message?.entities ?? message?.caption_entities ?? [];
  const entityUnits = entities.reduce((sum, { length }) => sum + length, 0);
  return (
    Buffer.byteLength(received.payload) * STORED_BYTES_PER_PAYLOAD_BYTE + entityUnits * STORED_BYTES_PER_ENTITY_UNIT
  );
}
