import { UserError } from '@tgmirror/base';
import type { FakeChat } from '@tgmirror/sandbox';
import type { Message } from '@tgmirror/telegram';
import { createImages } from '../../support/content.ts';
import { getMessageRef, toUpdate } from '../../support/updates.ts';
import { applyRoutes, createExpectations, type ExpectedSource } from './expected-source.ts';
import type { Fleet } from './fleet.ts';
import { EXCLUDED_HASHTAG, type RouteTable } from './route-table.ts';
import { generateText, type Script } from './script.ts';

const photos = await createImages(3, { width: 32, height: 24 });

export interface AuthoredSource extends ExpectedSource {
  chat: FakeChat;
  messages: [Message, ...Message[]];
  /** Every update of this source, oldest first. */
  updates: object[];
  /** The operator dismissed a possible deletion of it, which ends its probes. */
  isKept?: boolean;
}

const formatText = ({ text, hasHashtag }: Pick<ExpectedSource, 'text' | 'hasHashtag'>): string =>
  hasHashtag ? text.replace(' ', ` #${EXCLUDED_HASHTAG} `) : text;

/** Posts, edits and deletes in Telegram, passes the updates to the fleet, and records the expected final state. */
export class Author {
  readonly sources: AuthoredSource[] = [];
  readonly #fleet: Fleet;
  readonly #chats: readonly [FakeChat, FakeChat];
  readonly #routeTable: RouteTable;
  readonly #hasWrongClock: boolean;

  constructor(fleet: Fleet, chats: readonly [FakeChat, FakeChat], routeTable: RouteTable, { steps }: Script) {
    this.#fleet = fleet;
    this.#chats = chats;
    this.#routeTable = routeTable;
    this.#hasWrongClock = steps.some(({ events }) => events.some((event) => 'errorMs' in event && event.errorMs !== 0));
  }

  async post({ shape, variant, chat: chatIndex, ...options }: Script['steps'][number]['source']): Promise<void> {
    const chat = this.#chats[chatIndex];
    const original = { textId: this.sources.length, text: generateText(this.sources.length, variant), ...options };
    const { textId, text, hasHashtag } = (shape === 'identical' && this.sources.at(-1)) || original;
    const caption = formatText({ text, hasHashtag });
    const parts = shape === 'album' ? photos.map((photo, index) => ({ photo, text: index ? undefined : caption })) : [];
    const messages = (parts.length > 0 ? chat.postAlbum(parts) : [chat.post(caption)]) as AuthoredSource['messages'];
    const source: AuthoredSource = {
      ref: getMessageRef(messages[0]),
      chatId: chat.id,
      textId,
      text,
      hasHashtag,
      photos: parts.length,
      isRetracted: false,
      isDeleted: false,
      expectations: createExpectations(chat.id, this.#routeTable),
      chat,
      messages,
      updates: [],
    };
    applyRoutes(source, this.#routeTable);
    this.sources.push(source);
    await this.#ingest(source, messages);
  }

  async edit(source: AuthoredSource, variant: number): Promise<void> {
    if (source.isDeleted) return;
    source.text = generateText(source.textId, variant);
    for (const [account, expectation] of source.expectations) {
      expectation.hasMissedEdit ||= !this.#routeTable.findActiveRoute(source.chatId, account);
      // On X, a young post is replaced without Premium, and also with it if a wrong clock makes it too old to edit.
      const { premium } = account.settings;
      if (premium === false || (premium && this.#hasWrongClock)) expectation.isOrdered = false;
    }
    await this.#ingest(source, [source.chat.edit(source.messages[0], formatText(source))]);
  }

  async redeliver({ updates }: AuthoredSource): Promise<void> {
    await this.#fleet.call('ingest', { updates: updates.toReversed(), mirror: true });
  }

  /** Deletes `source` in Telegram, which sends no update. */
  delete(source: AuthoredSource): void {
    if (source.isKept) return;
    source.isDeleted = true;
    for (const { message_id } of source.messages) source.chat.delete(message_id);
  }

  /** Retracts `source` by the operator's command if that cannot block, and otherwise as a deletion by the bot. */
  async retract(source: AuthoredSource): Promise<void> {
    const fleet = this.#fleet;
    // An album has no publication to retract until its debounce interval has passed.
    if (source.photos > 0) await fleet.runFor(200);
    const rows = await fleet.call('publications.show', { ref: source.ref }).catch((error) => {
      if (error instanceof UserError) return [];
      throw error;
    });
    if (rows.every(({ id }) => id === null)) return;
    source.isRetracted = true;
    if (fleet.areAccountsFree())
      return fleet.runWithoutStalls(() => fleet.call('publications.retract', { ref: source.ref }));
    const messageIds = source.messages.map((message) => message.message_id);
    await fleet.getRuntime().mirroring.handleDeletedMessages(source.chatId, messageIds);
  }

  async #ingest(source: AuthoredSource, messages: Message[]): Promise<void> {
    const updates = messages.map(toUpdate);
    source.updates.push(...updates);
    await this.#fleet.call('ingest', { updates, mirror: true });
  }
}
