import * as z from 'zod';
import type { FakeRequest } from '../core/http-messages.ts';
import type { MediaFileStore } from '../core/media-file.ts';
import { parseOrReject } from '../core/validate.ts';
import type { DiscordAttachment, DiscordMessage, DiscordSettings } from './account.ts';
import { listPings } from './content.ts';
import { createRejection } from './responses.ts';

const MAX_REQUEST_BYTES = 25 * 2 ** 20;
const MAX_ATTACHMENT_COUNT = 10;

const idList = z.array(z.string()).max(100).nullish();

const formSchema = z.object({
  content: z.string().max(2000).nullish(),
  allowed_mentions: z
    .object({ parse: z.array(z.enum(['users', 'roles', 'everyone'])).nullish(), users: idList, roles: idList })
    .nullish(),
  attachments: z
    .array(
      z.object({
        id: z.coerce.string().regex(/^\d+$/),
        filename: z.string().min(1).max(1024).nullish(),
        description: z.string().max(1024).nullish(),
        is_spoiler: z.boolean().nullish(),
      }),
    )
    .max(MAX_ATTACHMENT_COUNT)
    .nullish(),
});

type Form = z.output<typeof formSchema>;
type MessageFields = Pick<DiscordMessage, 'content' | 'attachments' | 'pings'>;

interface FormContext {
  settings: DiscordSettings;
  mediaFiles: MediaFileStore;
  nextId(): string;
}

/** Returns the fields of a message after a create or an edit. A field that `request` omits keeps its `previous` value. */
export function applyForm(request: FakeRequest, previous: MessageFields, context: FormContext): MessageFields {
  if (request.raw.length > MAX_REQUEST_BYTES) throw createRejection('tooLarge');
  const form = parseOrReject(formSchema, readFields(request), (detail) => createRejection('invalidForm', detail));
  const content = form.content === undefined ? previous.content : (form.content ?? '').trim();
  const attachments = selectAttachments(form, previous.attachments, readFiles(request, context));
  if (attachments.length > MAX_ATTACHMENT_COUNT) throw createRejection('invalidForm', 'Too many attachments');
  if (!content && attachments.length === 0) throw createRejection('emptyMessage');
  const pings = form.content === undefined ? previous.pings : listPings(content, form.allowed_mentions);
  return { content, attachments, pings };
}

function readFields({ body }: FakeRequest): unknown {
  if (typeof body.payload_json !== 'string') return body;
  try {
    return JSON.parse(body.payload_json);
  } catch {
    throw createRejection('invalidForm', 'payload_json is not JSON');
  }
}

/** Returns the file of each field `files[n]`, by `n`. */
function readFiles({ body, fileNames }: FakeRequest, context: FormContext): Map<string, DiscordAttachment> {
  const files = new Map<string, DiscordAttachment>();
  for (const [field, filename] of Object.entries(fileNames)) {
    const placeholder = /^files\[(\d+)\]$/.exec(field)?.[1];
    const bytes = body[field];
    if (!placeholder || !filename || !Buffer.isBuffer(bytes))
      throw createRejection('invalidForm', `Invalid file ${field}`);
    if (bytes.length > context.settings.maxFileBytes) throw createRejection('tooLarge');
    const file = context.mediaFiles.store(bytes);
    files.set(placeholder, { id: context.nextId(), filename, description: undefined, isSpoiler: false, file });
  }
  return files;
}

/** Without `attachments`, new files are appended. With it, only the files that it lists remain. */
function selectAttachments(
  { attachments }: Form,
  previous: DiscordAttachment[],
  newFiles: Map<string, DiscordAttachment>,
): DiscordAttachment[] {
  if (attachments === undefined) return [...previous, ...newFiles.values()];
  return (attachments ?? []).map(({ id, filename, description, is_spoiler: isSpoiler }) => {
    const attachment = newFiles.get(id) ?? previous.find((existing) => existing.id === id);
    if (!attachment) throw createRejection('invalidForm', `Attachment data not found for id ${id}`);
    return {
      ...attachment,
      filename: (newFiles.has(id) && filename) || attachment.filename,
      description: description === undefined ? attachment.description : (description ?? undefined),
      isSpoiler: isSpoiler ?? attachment.isSpoiler,
    };
  });
}
