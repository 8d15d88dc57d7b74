import { type Clock, getMonotonicTime, MINUTE, SECOND } from '@tgmirror/base';
import { formatChatName } from '@tgmirror/diagnostics';
import { type Chat, describeTelegramFailure, type TelegramClient, UPDATE_KINDS, type Update } from '@tgmirror/telegram';
import type { Prompter } from '../terminal/prompter.ts';

const BATCH_SIZE = 100;
const LONG_POLL_SECONDS = 10;
const DISCOVERY_TIMEOUT_MS = 5 * MINUTE;

/** Telegram returns only one update if the same offset is requested again within half a second. */
const POLL_INTERVAL_MS = SECOND;

const MANUAL_ENTRY_HINT = "Paste the link of a message in that chat, or the chat's id.";

/** Finds chats in the bot's pending updates. Sends no offset, so every update remains available for the first run. */
export class ChatDiscovery {
  readonly #prompter: Prompter;
  readonly #client: TelegramClient;
  readonly #clock: Clock;
  #lastPollAt = 0;

  constructor(prompter: Prompter, client: TelegramClient, clock: Clock) {
    this.#prompter = prompter;
    this.#client = client;
    this.#clock = clock;
  }

  /** Resolves to a chat id or undefined. Anyone can message a bot or add it to a chat, so each match is confirmed. */
  async findChat(predicate: (chat: Chat) => boolean): Promise<number | undefined> {
    const prompter = this.#prompter;
    const declinedChatIds = new Set<number>();
    for (
      const deadline = getMonotonicTime(this.#clock) + DISCOVERY_TIMEOUT_MS;
      getMonotonicTime(this.#clock) < deadline;
    ) {
      const updates = await this.#peekUpdates();
      if (!updates) return undefined;
      for (const chat of updates.toReversed().flatMap(getUpdateChats).filter(predicate)) {
        if (declinedChatIds.has(chat.id)) continue;
        if (await prompter.confirm(`Is the chat ${formatChatName(chat)}, with the id ${chat.id}?`, false))
          return chat.id;
        declinedChatIds.add(chat.id);
      }
      if (updates.length === BATCH_SIZE)
        return prompter.printError(
          `${BATCH_SIZE} older updates are pending, so newer ones cannot be read. ${MANUAL_ENTRY_HINT}`,
        );
    }
    return prompter.printError(
      `No matching update was received. Check that the bot is in the chat. ${MANUAL_ENTRY_HINT}`,
    );
  }

  async #peekUpdates(): Promise<Update[] | undefined> {
    const { signal } = this.#prompter;
    await this.#clock.sleep(Math.max(this.#lastPollAt + POLL_INTERVAL_MS - getMonotonicTime(this.#clock), 0), signal);
    signal.throwIfAborted();
    const params = { limit: BATCH_SIZE, timeout: LONG_POLL_SECONDS, allowed_updates: UPDATE_KINDS };
    const outcome = await this.#client.call('getUpdates', params, { signal });
    this.#lastPollAt = getMonotonicTime(this.#clock);
    signal.throwIfAborted();
    if (outcome.kind === 'ok') return outcome.result;
    const isConflict = outcome.kind === 'refused' && outcome.code === 409;
    const reason = isConflict
      ? 'Another program is running this bot; stop it before you start tgmirror'
      : describeTelegramFailure(outcome);
    return this.#prompter.printError(`${reason}. ${MANUAL_ENTRY_HINT}`);
  }
}

function getUpdateChats(update: Update): Chat[] {
  const chat = (update.channel_post ?? update.message ?? update.my_chat_member)?.chat;
  return chat ? [chat] : [];
}
