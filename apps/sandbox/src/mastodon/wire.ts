import * as z from 'zod';
import type { MastodonAccount, Status } from './account.ts';
import { toAttachmentJson } from './attachments.ts';
import { renderHtml } from './status-text.ts';

/** The body of a create or an edit, from JSON or a form. */
export const statusSchema = z.object({
  status: z.string().nullish(),
  spoiler_text: z.string().nullish(),
  sensitive: z.union([z.boolean(), z.stringbool()]).nullish(),
  language: z.string().nullish(),
  visibility: z.enum(['public', 'unlisted', 'private', 'direct']).nullish(),
  in_reply_to_id: z.string().nullish(),
  media_ids: z.array(z.string()).nullish(),
  media_attributes: z.array(z.object({ id: z.string(), description: z.string().nullish() })).nullish(),
  allowed_mentions: z.array(z.string()).nullish(),
});

export type StatusInput = z.infer<typeof statusSchema>;

/** Serializes the API's Account entity. */
export function toAccountJson({ id, name, url }: MastodonAccount): object {
  return { id, username: name, acct: name, display_name: name, url };
}

/** Serializes the API's Status entity. */
export function toStatusJson(status: Status): object {
  const { id, account, parent, editedAt } = status;
  return {
    id,
    uri: `${account.url}/statuses/${id}`,
    url: `${account.url}/${id}`,
    created_at: new Date(status.createdAt).toISOString(),
    edited_at: editedAt === undefined ? null : new Date(editedAt).toISOString(),
    in_reply_to_id: parent?.id ?? null,
    in_reply_to_account_id: parent?.account.id ?? null,
    content: renderHtml(status.text),
    spoiler_text: status.spoiler,
    sensitive: status.sensitive,
    visibility: status.visibility,
    language: status.language,
    media_attachments: status.media.map(toAttachmentJson),
    reblog: null,
    application: { name: 'tgmirror', website: null },
    account: toAccountJson(account),
  };
}
