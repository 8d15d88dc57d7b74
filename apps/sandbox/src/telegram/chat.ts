import type { Message, Update, User } from '@grammyjs/types';
import type { Fields } from '../core/http-messages.ts';
import { composeMessage, type PostInput } from './content.ts';
import type { FileStore } from './files.ts';

/** The options of a new chat. A channel or group without `username` is private. */
export interface ChatOptions {
  id?: number;
  username?: string;
  title?: string;
}

/** The parts of the fake server that a chat depends on. */
export interface ChatServerContext {
  readonly bot: User;
  readonly files: FileStore;
  getUnixTime(): number;
  nextSerial(): number;
  push(update: Fields): Update;
}

/** The bot's membership status in a chat. */
export type Membership = 'administrator' | 'member' | 'left' | 'kicked';

const CACHE_SECONDS = 30 * 60;

const toPostInput = (input: PostInput | string): PostInput => (typeof input === 'string' ? { text: input } : input);

/** A channel, group or private chat, with methods that simulate its users' actions. */
export class FakeChat {
  /** Change it to rename the chat. */
  username: string | undefined;
  title: string;
  membership: Membership;
  /** Whether the supergroup has topics. Post to one with `is_topic_message` and `message_thread_id`. */
  isForum = false;
  /** The id of the supergroup that replaced this basic group. */
  migratedToChatId: number | undefined;
  /** Set it to false to turn reactions off. */
  hasReactions = true;
  /** The messages that the bot sent to this chat, without later edits. */
  readonly sent: Message[] = [];
  /** The ids of the pinned messages, in the order of pinning. */
  readonly pinned: Set<number> = new Set();
  /** The bot's reaction to each message. */
  readonly reactions: Map<number, unknown> = new Map();
  /** The user who posts and presses buttons. In a private chat, the bot's peer. */
  readonly user: User;
  /** The status of other users, by user id. */
  readonly members: Map<number, 'administrator' | 'member' | 'left'> = new Map();

  readonly #messages = new Map<number, Message>();
  readonly #sentIds = new Set<number>();
  /** When each deleted message left the chat, and when each message with an auto-delete timer will. In Unix seconds. */
  readonly #deletionDates = new Map<number, number>();
  #autoDeleteSeconds = 0;
  #lastMessageId = 0;

  constructor(
    readonly id: number,
    readonly type: 'channel' | 'supergroup' | 'group' | 'private',
    options: ChatOptions,
    private readonly server: ChatServerContext,
  ) {
    this.username = options.username?.replace(/^@/, '');
    this.title = options.title ?? this.username ?? `Test ${type}`;
    this.membership = type === 'private' ? 'member' : 'administrator';
    this.user = { id: type === 'private' ? id : 5_000_000, is_bot: false, first_name: 'User' };
  }

  /** The Bot API's Chat object. */
  get json(): Message['chat'] {
    const { id, type, title, username } = this;
    if (type === 'group') return { id, type, title };
    const usernameField = username === undefined ? {} : { username };
    if (type === 'supergroup' && this.isForum) return { id, type, title, ...usernameField, is_forum: true };
    return type === 'private'
      ? { id, type, first_name: this.user.first_name, ...usernameField }
      : { id, type, title, ...usernameField };
  }

  /** The result of `getChat`. */
  get fullInfo(): Fields {
    return {
      ...this.json,
      ...(this.#autoDeleteSeconds > 0 && { message_auto_delete_time: this.#autoDeleteSeconds }),
      ...(!this.hasReactions && { available_reactions: [] }),
    };
  }

  /** Posts a message as `user`. */
  post(input: PostInput | string): Message {
    const message = this.#add(toPostInput(input), this.user);
    this.#pushMessageUpdate('', message);
    return message;
  }

  /** Forwards `message` to this chat as `user`. Only a channel's post has its id in `forward_origin`. */
  forward(message: Message, input: PostInput = {}): Message {
    const { chat, message_id, date, from, text = message.caption } = message;
    const origin = from ? { type: 'user', sender_user: from, date } : { type: 'channel', chat, message_id, date };
    return this.post({ text, forward_origin: origin as Message['forward_origin'], ...input });
  }

  /** Posts an album. To simulate a late message, call `post` with the same `media_group_id`. */
  postAlbum(parts: readonly PostInput[]): Message[] {
    const albumFields = this.createAlbum();
    return parts.map((part) => this.post({ ...albumFields, ...part }));
  }

  /** Edits a message, keeping the fields that `changes` omits. Empty `changes` simulate a reaction's no-op edit. */
  edit(target: number | { message_id: number }, changes: PostInput | string = {}): Message {
    const message = this.applyEdit(this.#requireMessage(target), toPostInput(changes));
    if (!this.isFromBot(message)) this.#pushMessageUpdate('edited_', message);
    return message;
  }

  /** Deletes a message. As in Telegram, the bot receives no update. */
  delete(messageId: number): void {
    this.#messages.delete(messageId);
    this.pinned.delete(messageId);
    this.#deletionDates.set(messageId, this.server.getUnixTime());
  }

  /** Deletes each later message `seconds` after its date. 0 turns the timer off; earlier messages keep theirs. */
  setAutoDeleteTimer(seconds: number): void {
    this.#autoDeleteSeconds = 0;
    this.post({ message_auto_delete_timer_changed: { message_auto_delete_time: seconds } });
    this.#autoDeleteSeconds = seconds;
  }

  /** Whether the Bot API server may still have a deleted message in its cache. */
  isCached(messageId: number): boolean {
    return this.server.getUnixTime() - (this.#deletionDates.get(messageId) ?? -Infinity) < CACHE_SECONDS;
  }

  /** Presses an inline button, and returns the id of the callback query. */
  pressButton(target: number | { message_id: number }, data: string, from: User = this.user): string {
    const id = String(4_000_000_000_000_000_000n + BigInt(this.server.nextSerial()));
    this.server.push({
      callback_query: { id, from, message: this.#requireMessage(target), chat_instance: `${this.id}`, data },
    });
    return id;
  }

  /** Changes the bot's membership status, and queues a `my_chat_member` update. */
  setMembership(status: Membership): void {
    const { bot: user } = this.server;
    const change = { old_chat_member: { user, status: this.membership }, new_chat_member: { user, status } };
    this.membership = status;
    this.server.push({
      my_chat_member: { chat: this.json, from: this.user, date: this.server.getUnixTime(), ...change },
    });
  }

  /** Returns the current version of each message, oldest first. */
  listMessages(): Message[] {
    return [...this.#messages.keys()].flatMap((messageId) => this.find(messageId) ?? []);
  }

  find(messageId: number): Message | undefined {
    const isExpired = (this.#deletionDates.get(messageId) ?? Infinity) <= this.server.getUnixTime();
    return isExpired ? undefined : this.#messages.get(messageId);
  }

  get hasBot(): boolean {
    return this.membership === 'administrator' || this.membership === 'member';
  }

  isFromBot({ message_id }: Message): boolean {
    return this.#sentIds.has(message_id);
  }

  /** Returns the fields that the messages of a new album share. */
  createAlbum(): { media_group_id: string; date: number } {
    const media_group_id = String(14_000_000_000_000_000n + BigInt(this.server.nextSerial()));
    return { media_group_id, date: this.server.getUnixTime() };
  }

  /** Adds a message from the bot, without an update. `original` supplies the content of a copy or forward. */
  addFromBot(input: PostInput, original?: Fields): Message {
    const message = this.#add(input, this.server.bot, original);
    this.sent.push(message);
    this.#sentIds.add(message.message_id);
    return message;
  }

  /** Stores a new version of `message`, without an update. */
  applyEdit(message: Message, changes: PostInput): Message {
    const edit_date = Math.max(this.server.getUnixTime(), message.edit_date ?? message.date);
    return this.#store(composeMessage({ ...message, chat: this.json, edit_date }, changes, this.server.files));
  }

  #add(input: PostInput, from: User, original?: Fields): Message {
    const chat = this.json;
    const author = this.type === 'channel' ? { sender_chat: chat } : { from };
    const base: Message = {
      ...original,
      message_id: ++this.#lastMessageId,
      ...author,
      chat,
      date: this.server.getUnixTime(),
    };
    if (this.#autoDeleteSeconds > 0) this.#deletionDates.set(base.message_id, base.date + this.#autoDeleteSeconds);
    if (input.replyTo) base.reply_to_message = { ...this.#requireMessage(input.replyTo), reply_to_message: undefined };
    return this.#store(composeMessage(base, input, this.server.files));
  }

  #store(message: Message): Message {
    this.#messages.set(message.message_id, message);
    this.#lastMessageId = Math.max(this.#lastMessageId, message.message_id);
    return message;
  }

  #requireMessage(target: number | { message_id: number }): Message {
    const messageId = typeof target === 'number' ? target : target.message_id;
    const message = this.#messages.get(messageId);
    if (!message) throw new Error(`Chat ${this.id} has no message ${messageId}`);
    return message;
  }

  #pushMessageUpdate(prefix: '' | 'edited_', message: Message): void {
    if (this.hasBot) this.server.push({ [prefix + (this.type === 'channel' ? 'channel_post' : 'message')]: message });
  }
}
