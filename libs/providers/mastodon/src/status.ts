import type { RemotePost, Upload } from '@tgmirror/provider-sdk';
import * as z from 'zod';
import { getStableId, SNAC_POST_PATH } from './snac.ts';

/** The minimal response to a write, so that an invalid value in another field cannot cause the id to be lost. */
export const statusReferenceSchema = z.object({
  id: z.string().min(1),
  url: z.string().nullish().catch(undefined),
});

export const createdStatusSchema = statusReferenceSchema.extend({ visibility: z.string().optional().catch(undefined) });

export const statusSchema = statusReferenceSchema.extend({
  uri: z.string().nullish(),
  created_at: z.string().transform(Date.parse).pipe(z.number()),
  account: z.object({ id: z.string() }),
  content: z.string(),
  in_reply_to_id: z.string().nullish(),
  media_attachments: z.array(z.object({ id: z.string(), url: z.string().nullish() })),
  reblog: z.unknown().optional(),
});

export type Status = z.output<typeof statusSchema>;

/** The attachments that came from uploads. snac also attaches each image that the text links to. */
export function listUploadedAttachments({
  id,
  url,
  media_attachments: attachments,
}: Status): Status['media_attachments'] {
  if (getStableId(id) === id || !url) return attachments;
  const uploadsUrl = url.replace(SNAC_POST_PATH, '/s/');
  return attachments.filter((attachment) => attachment.url?.startsWith(uploadsUrl));
}

/** Whether `status` has exactly `uploads`. snac renumbers attachments, and keeps the upload id as the file name. */
export function hasUploads(status: Status, uploads: Upload[]): boolean {
  const attachments = listUploadedAttachments(status);
  return (
    attachments.length === uploads.length &&
    uploads.every(({ id }) => attachments.some((item) => item.id === id || item.url?.endsWith(`/s/${id}`)))
  );
}

const HTML_ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"', '&#39;': "'" };

/** The status's text without markup. A link's hidden parts are in the HTML, so it has its full URL. */
export const getStatusText = ({ content }: Status): string =>
  content
    .replace(/<br\s*\/?>|<\/p>/g, '\n')
    .replace(/<[^>]*>/g, '')
    .replace(/&#?\w+;/g, (entity) => HTML_ENTITIES[entity] ?? entity)
    .trim();

export function toRemotePost({ id, url }: z.output<typeof statusReferenceSchema>, serverUrl: string): RemotePost {
  return { id, url: url || `${serverUrl}/web/statuses/${encodeURIComponent(id)}` };
}
