import type { Update } from '@grammyjs/types';

const CAPACITY = 100_000;
const LIFETIMES_MS: Record<string, number> = { callback_query: 150_000, inline_query: 30_000 };
const DAY_MS = 86_400_000;
const EXCLUDED_BY_DEFAULT = ['chat_member', 'message_reaction', 'message_reaction_count'];
const UPDATE_KINDS = `message edited_message channel_post edited_channel_post guest_message message_reaction
  message_reaction_count callback_query inline_query chosen_inline_result poll poll_answer stopped_message_generation
  my_chat_member chat_member chat_join_request chat_boost removed_chat_boost managed_bot business_connection
  business_message edited_business_message deleted_business_messages shipping_query pre_checkout_query
  purchased_paid_media subscription`.split(/\s+/);

/** The kind of an update: the name of its one field besides `update_id`. */
export const getUpdateKind = (update: object): string => Object.keys(update).find((key) => key !== 'update_id') ?? '';

/** The updates that the bot has not confirmed. Their ids are consecutive, so each is found by its id. */
export class UpdateQueue {
  /** The most recently set `allowed_updates`, or undefined for the default. */
  allowedKinds: string[] | undefined;

  readonly #entries = new Map<number, { update: Update; expiresAt: number }>();
  #headId = 700_000_001;
  #nextId = this.#headId;

  constructor(private readonly now: () => number) {}

  get size(): number {
    return this.#entries.size;
  }

  /** Assigns the next `update_id` and queues the update, unless it is filtered out or the queue is full. */
  push(fields: object): Update {
    const update = Object.assign({ update_id: 0 }, fields, { update_id: this.#nextId });
    const kind = getUpdateKind(update);
    const isAllowed = this.allowedKinds
      ? this.allowedKinds.includes(kind) || !UPDATE_KINDS.includes(kind)
      : !EXCLUDED_BY_DEFAULT.includes(kind);
    if (isAllowed && this.size < CAPACITY) {
      this.#entries.set(this.#nextId++, { update, expiresAt: this.now() + (LIFETIMES_MS[kind] ?? DAY_MS) });
    }
    return update;
  }

  /** Sets the filter. Ignores `names` unless it is an array. An array without a known kind restores the default. */
  setAllowed(names: unknown): void {
    if (!Array.isArray(names)) return;
    const knownKinds = UPDATE_KINDS.filter((kind) => names.includes(kind));
    this.allowedKinds = knownKinds.length > 0 ? knownKinds : undefined;
  }

  /** Discards updates below `offset`. Ignores an offset far beyond the queue; a negative one counts from its end. */
  confirm(offset: number): void {
    if (offset > this.#nextId + 10) return;
    const end = offset < 0 ? this.#nextId + offset : Math.min(offset, this.#nextId);
    while (this.#headId < end) this.#entries.delete(this.#headId++);
  }

  /** Discards one update. */
  remove(updateId: number): void {
    this.#entries.delete(updateId);
    while (this.#headId < this.#nextId && !this.#entries.has(this.#headId)) this.#headId++;
  }

  /** The oldest updates that have not expired. */
  peek(limit: number): Update[] {
    const updates: Update[] = [];
    const now = this.now();
    for (let id = this.#headId; id < this.#nextId && updates.length < limit; id++) {
      const entry = this.#entries.get(id);
      if (entry && entry.expiresAt > now) updates.push(entry.update);
      else this.remove(id);
    }
    return updates;
  }

  /** Empties the queue. The next update gets `firstId`. */
  restart(firstId: number = this.#nextId): void {
    this.#entries.clear();
    this.#headId = firstId;
    this.#nextId = firstId;
  }
}
