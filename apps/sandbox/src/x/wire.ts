import { escapeHtml } from '../core/text.ts';
import type { Tweet } from './account.ts';
import { extractUrls, isTooLong } from './post-text.ts';
import { createInvalidRequest } from './responses.ts';

/** The maximum number of edits of a post. */
export const MAX_EDITS = 5;

const MAX_STANDARD_LENGTH = 280;

interface UrlEntity {
  start: number;
  end: number;
  url: string;
  expanded_url: string;
  media_key?: string;
}

interface ApiText {
  text: string;
  entities: { urls: UrlEntity[] } | undefined;
}

/** The values that version 2.175 of the API allows, of those that this server implements. */
const FIELD_LISTS: Record<string, string[]> = {
  'post.fields': ['attachments', 'created_at', 'display_text_range', 'edit_controls', 'entities', 'note_post'],
  'tweet.fields': [],
  expansions: ['author_id', 'edit_history_post_ids', 'referenced_posts'],
};

/** The names in a request's field and expansion lists. Throws a 400 for a name that its list does not allow. */
export function parseRequestedFields(query: URLSearchParams): Set<string> {
  const names = Object.entries(FIELD_LISTS).flatMap(([list, allowed]) => {
    const requested = query.get(list)?.split(',') ?? [];
    const unknown = requested.find((name) => !allowed.includes(name));
    if (unknown) throw createInvalidRequest(`The \`${list}\` query parameter value [${unknown}] is not valid.`);
    return requested;
  });
  return new Set(names);
}

/** Serializes a post with the default fields and the requested `fields`. */
export function toTweetJson(tweet: Tweet, fields: ReadonlySet<string> = new Set()): object {
  const { id, account, media, parent, chain } = tweet;
  const noun = account.settings.fieldNaming;
  const isLong = account.settings.maxLength > MAX_STANDARD_LENGTH && isTooLong(tweet.text, MAX_STANDARD_LENGTH);
  const { text, entities } = toApiText(tweet, isLong ? `${[...tweet.text].slice(0, 140).join('')}…` : tweet.text, true);
  const json: Record<string, unknown> = {
    id,
    text,
    [`edit_history_${noun}_ids`]: chain.versions.map((version) => version.id),
  };
  if (fields.has('created_at')) json.created_at = new Date(floorToSecond(tweet.createdAt)).toISOString();
  if (fields.has('author_id')) json.author_id = account.id;
  if (fields.has('entities')) json.entities = entities;
  if (fields.has('display_text_range')) json.display_text_range = [0, getDisplayLength(text, entities)];
  if (fields.has('attachments') && media.length > 0) json.attachments = { media_keys: media.map(({ key }) => key) };
  if (fields.has('referenced_posts') && parent) json[`referenced_${noun}s`] = [{ type: 'replied_to', id: parent.id }];
  if (fields.has('note_post') && isLong) json[`note_${noun}`] = toApiText(tweet, tweet.text, false);
  if (fields.has('edit_controls')) {
    json.edit_controls = {
      is_edit_eligible: account.settings.premium,
      editable_until: new Date(chain.startedAt + account.settings.editWindowMs).toISOString(),
      edits_remaining: MAX_EDITS + 1 - chain.versions.length,
    };
  }
  return json;
}

/** X reports times without their milliseconds. */
export const floorToSecond = (time: number): number => time - (time % 1000);

/** Escapes `sourceText` and replaces its URLs with t.co links. With `withMediaLink`, appends a link to the media. */
function toApiText({ id, account, media }: Tweet, sourceText: string, withMediaLink: boolean): ApiText {
  const urls: UrlEntity[] = [];
  let text = '';
  const addLink = (expanded_url: string, media_key?: string): void => {
    const url = `https://t.co/${(BigInt(id) * 100n + BigInt(urls.length)).toString(36).slice(-10)}`;
    const start = [...text].length;
    urls.push({ start, end: start + url.length, url, expanded_url, ...(media_key && { media_key }) });
    text += url;
  };

  let offset = 0;
  for (const { expanded, start, end } of extractUrls(sourceText)) {
    text += escapeHtml(sourceText.slice(offset, start));
    addLink(expanded);
    offset = end;
  }
  text += escapeHtml(sourceText.slice(offset));

  const [firstMedia] = media;
  if (firstMedia && withMediaLink) {
    if (text) text += ' ';
    const kind = firstMedia.category === 'tweet_video' ? 'video' : 'photo';
    addLink(`https://x.com/${account.name}/status/${id}/${kind}/1`, firstMedia.key);
  }
  return { text, entities: urls.length > 0 ? { urls } : undefined };
}

function getDisplayLength(text: string, entities: ApiText['entities']): number {
  const mediaLink = entities?.urls.find((url) => url.media_key);
  return mediaLink ? Math.max(0, mediaLink.start - 1) : [...text].length;
}
