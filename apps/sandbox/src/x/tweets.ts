import * as z from 'zod';
import { createOkResponse, type FakeResponse, type Fields } from '../core/http-messages.ts';
import { parseOrReject } from '../core/validate.ts';
import { isCurrent, type Tweet, type XAccount } from './account.ts';
import { extractUrls, hasSeveralCashtags, isTooLong } from './post-text.ts';
import { createInvalidRequest, createRejection } from './responses.ts';
import type { UploadStore } from './uploads.ts';
import { MAX_EDITS, toTweetJson } from './wire.ts';

const PRICES = { plain: 0.015, withUrl: 0.2 };

const id = z.string().regex(/^\d{1,19}$/);
const createSchema = z.strictObject({
  text: z.string().optional(),
  media: z.strictObject({ media_ids: z.array(id).min(1).max(20) }).optional(),
  reply: z.strictObject({ in_reply_to_tweet_id: id }).optional(),
  edit_options: z.strictObject({ previous_post_id: id }).optional(),
  quote_tweet_id: id.optional(),
});

/** Creates, edits and deletes posts. */
export class TweetStore {
  readonly #byId = new Map<string, Tweet>();
  readonly #byContent = new Map<string, Tweet>();

  constructor(
    private readonly uploads: UploadStore,
    private readonly now: () => number,
    private readonly nextId: () => string,
  ) {}

  /** Any version of a post that still exists. */
  find(tweetId: string): Tweet | undefined {
    const tweet = this.#byId.get(tweetId);
    return tweet?.chain.deleted ? undefined : tweet;
  }

  /** Creates a post, or for an edit a new version with a new id, the same parent and only the media in `body`. */
  create(account: XAccount, body: Fields): FakeResponse {
    const input = parseOrReject(createSchema, body, createInvalidRequest);
    if (input.quote_tweet_id) throw createRejection(403, 'Quoting is not available at your access level.');
    const text = (input.text ?? '').normalize().trim();
    const media = this.uploads.getUploads(account, input.media?.media_ids ?? []);
    checkText(text, media.length > 0, account.settings.maxLength);

    const previous = input.edit_options && this.#requireEditable(account, input.edit_options.previous_post_id);
    const parent = previous
      ? previous.parent
      : input.reply && this.#requireParent(account, input.reply.in_reply_to_tweet_id);
    const createdAt = this.now();
    const chain = previous?.chain ?? { versions: [], startedAt: createdAt, deleted: false };
    const tweet: Tweet = { id: this.nextId(), account, text, media, parent, createdAt, chain };
    this.#registerUniqueContent(tweet);
    this.#byId.set(tweet.id, tweet);
    account.add(tweet, extractUrls(text).length > 0 ? PRICES.withUrl : PRICES.plain);
    return { status: 201, body: { data: toTweetJson(tweet) } };
  }

  delete(account: XAccount, tweetId: string): FakeResponse {
    const tweet = this.find(tweetId);
    if (!tweet) throw createRejection(404, `Could not find tweet with id: [${tweetId}].`, 'resource-not-found');
    if (tweet.account !== account) throw createRejection(403, 'You are not authorized to delete this Tweet.');
    account.delete(tweet);
    return createOkResponse({ data: { deleted: true } });
  }

  #requireParent(account: XAccount, parentId: string): Tweet {
    const parent = this.find(parentId);
    if (!parent) throw createRejection(403, 'You attempted to reply to a Tweet that is deleted or not visible to you.');
    if (parent.account === account || parent.text.includes(`@${account.name}`)) return parent;
    throw createRejection(
      403,
      'Reply to this conversation is not allowed because you have not been mentioned by its author.',
    );
  }

  #requireEditable(account: XAccount, previousId: string): Tweet {
    const { premium, editWindowMs } = account.settings;
    if (!premium) throw createRejection(403, 'Editing a post requires an X Premium subscription.');
    const previous = this.find(previousId);
    if (previous?.account !== account) throw createInvalidRequest('The post to edit was not found.');
    if (!isCurrent(previous)) throw createInvalidRequest('Only the latest version of a post can be edited.');
    if (this.now() - previous.chain.startedAt >= editWindowMs)
      throw createInvalidRequest('The edit window for this post has closed.');
    if (previous.chain.versions.length > MAX_EDITS) throw createInvalidRequest('This post has no edits remaining.');
    return previous;
  }

  /** Throws a 403 if another visible post has the same text, parent and media ids. */
  #registerUniqueContent(tweet: Tweet): void {
    const { account, parent, media, text, createdAt, chain } = tweet;
    const contentKey = `${account.id} ${parent?.id} ${media.map((upload) => upload.id)} ${text}`;
    const existing = this.#byContent.get(contentKey);
    if (
      existing &&
      existing.chain !== chain &&
      isCurrent(existing) &&
      createdAt - existing.createdAt < account.settings.duplicateWindowMs
    ) {
      throw createRejection(403, 'You are not allowed to create a Tweet with duplicate content.');
    }
    this.#byContent.set(contentKey, tweet);
  }
}

function checkText(text: string, hasMedia: boolean, maxLength: number): void {
  if (!text && !hasMedia) throw createInvalidRequest('Please include either text or media in your Tweet.');
  if (isTooLong(text, maxLength)) throw createInvalidRequest('Your Tweet text is too long.');
  if (hasSeveralCashtags(text)) throw createRejection(403, 'Posts are limited to a maximum of one cashtag ($SYMBOL).');
}
