import { createOkResponse, type FakeRequest, type FakeResponse, type Fields } from '../core/http-messages.ts';
import { parseOrReject } from '../core/validate.ts';
import type { MastodonAccount, Status, StatusContent } from './account.ts';
import type { AttachmentStore } from './attachments.ts';
import type { MastodonLimits } from './instance.ts';
import { createRejection, createUnprocessable } from './responses.ts';
import { extractEntities, isTooLong } from './status-text.ts';
import { type StatusInput, statusSchema, toStatusJson } from './wire.ts';

const SINGLE_EMOJI = /^(?:\p{RGI_Emoji}|:\w+:)$/v;

/** Creates, edits and finds the server's statuses. */
export class StatusStore {
  readonly #byId = new Map<string, Status>();

  constructor(
    private readonly limits: MastodonLimits,
    private readonly attachments: AttachmentStore,
    private readonly now: () => number,
    private readonly nextId: () => string,
  ) {}

  /** Returns the status. Throws a 404 if it is deleted, or if `owner` is given and does not own it. */
  get(id: string, owner?: MastodonAccount): Status {
    const status = this.#byId.get(id);
    if (!status || status.deleted || (owner && status.account !== owner)) throw createRejection(404);
    return status;
  }

  /** Validates the parent before it checks the Idempotency-Key. */
  create(account: MastodonAccount, request: FakeRequest): FakeResponse {
    const input = parseOrReject(statusSchema, request.body, createUnprocessable);
    const parent = input.in_reply_to_id ? this.#requireParent(input.in_reply_to_id) : undefined;
    // Sharkey turns a reply of one emoji into a reaction, and responds with the parent.
    if (parent && this.limits.software === 'sharkey' && SINGLE_EMOJI.test(input.status?.trim() ?? '')) {
      return createOkResponse(toStatusJson(parent));
    }
    return account.idempotencyKeys.handleCreate(request, account.settings.idempotency, () => {
      const status = this.#add(account, input, parent);
      if (!this.#byId.has(status.id)) return createOkResponse(toStatusJson(status));
      return () => (status.deleted ? createRejection(404).response : createOkResponse(toStatusJson(status)));
    });
  }

  /** Replaces the content. Every field that `body` omits is cleared, except the language. */
  edit(account: MastodonAccount, id: string, body: Fields): FakeResponse {
    const status = this.get(id, account);
    const input = parseOrReject(statusSchema, body, createUnprocessable);
    const content = this.#parseContent(account, input, status);
    const previousFingerprint = computeFingerprint(status);
    for (const attachment of content.media) {
      const attributes = input.media_attributes?.find((candidate) => candidate.id === attachment.id);
      if (attributes) attachment.description = this.attachments.checkDescription(attributes.description);
      attachment.statusId = id;
    }
    if (computeFingerprint(content) !== previousFingerprint) account.edit(status, content);
    else if (this.limits.software === 'gotosocial')
      throw createUnprocessable('Unprocessable Entity: status was not changed');
    return createOkResponse(toStatusJson(status));
  }

  #requireParent(id: string): Status {
    const parent = this.#byId.get(id);
    if (parent && !parent.deleted) return parent;
    if (this.limits.software === 'akkoma') throw createUnprocessable('Parent post does not exist or was deleted');
    throw createRejection(404, 'The post you are trying to reply to does not appear to exist.');
  }

  #add(account: MastodonAccount, input: StatusInput, parent: Status | undefined): Status {
    const content = this.#parseContent(account, input);
    if (input.allowed_mentions?.length === 0 && content.text.includes('@')) rejectMentions(content.text);
    // Akkoma leaves it to the client to apply the account's default.
    const defaultVisibility =
      this.limits.software === 'akkoma' ? (parent?.visibility ?? 'public') : account.settings.privacy;
    const status: Status = {
      id: this.nextId(),
      account,
      parent,
      visibility: input.visibility ?? defaultVisibility,
      createdAt: this.now(),
      editedAt: undefined,
      edits: 0,
      deleted: false,
      ...content,
    };
    if (isSpam(status)) return status;
    for (const attachment of status.media) attachment.statusId = status.id;
    this.#byId.set(status.id, status);
    account.add(status);
    return status;
  }

  #parseContent(account: MastodonAccount, input: StatusInput, existing?: Status): StatusContent {
    const media = this.attachments.getAttachments(account, input.media_ids ?? [], existing?.id);
    const inputText = input.status?.trim() ?? '';
    const warning = input.spoiler_text?.trim() ?? '';
    const [text, spoiler] = inputText ? [inputText, warning] : [warning, ''];
    if (!text && media.length === 0) throw createUnprocessable("Validation failed: Text can't be blank");
    if (isTooLong(text, spoiler, this.limits)) {
      throw createUnprocessable(`Validation failed: Text character limit of ${this.limits.maxCharacters} exceeded`);
    }
    const language = /^[a-z]{2,3}(?=$|[-_])/.exec(input.language ?? '')?.[0] ?? existing?.language ?? 'en';
    return { text, spoiler, sensitive: Boolean(input.sensitive || warning), language, media };
  }
}

function isSpam({ account: { settings }, spoiler, text }: Status): boolean {
  const content = `${spoiler}\n${text}`.toLowerCase();
  return settings.spamListed || settings.spammyTexts.some((spammyText) => content.includes(spammyText.toLowerCase()));
}

function computeFingerprint({ text, spoiler, sensitive, language, media }: StatusContent): string {
  return JSON.stringify([text, spoiler, sensitive, language, media.map(({ id, description }) => [id, description])]);
}

function rejectMentions(text: string): void {
  const { mentions } = extractEntities(text);
  if (mentions.length > 0)
    throw createUnprocessable(`Post would be sent to unexpected accounts: ${mentions.join(', ')}`);
}
