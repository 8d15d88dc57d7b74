import {
  type Draft,
  type Failure,
  type LocatedPost,
  mapSuccess,
  type Outcome,
  type ProviderWriteResult,
  type RemotePost,
  type SendGuard,
  toSuccess,
} from '@tgmirror/provider-sdk';
import * as z from 'zod';
import type { DiscordClient } from './client.ts';
import { type AttachmentIds, createMessageRequest } from './message-request.ts';
import type { PendingFiles } from './pending-files.ts';

const MESSAGE_REFERENCE = /^(?:https?:\/\/[^/]+\/channels\/[^/]+\/\d+\/)?(\d+)\/?$/;

const FILE_MISSING: Failure = {
  kind: 'refused',
  cause: 'stale-media',
  reason: "The message's files must be downloaded again",
};

export const snowflakeSchema = z.string().regex(/^\d+$/);

const messageSchema = z.object({
  id: snowflakeSchema,
  channel_id: snowflakeSchema,
  content: z.string().default(''),
  attachments: z.array(z.object({ id: snowflakeSchema })).catch([]),
});

type Message = z.output<typeof messageSchema>;

/** The messages of one webhook, in the server `guildId`. */
export class WebhookMessages {
  readonly #client: DiscordClient;
  readonly #pendingFiles: PendingFiles;
  readonly #guildId: string;

  constructor(client: DiscordClient, pendingFiles: PendingFiles, guildId: string) {
    this.#client = client;
    this.#pendingFiles = pendingFiles;
    this.#guildId = guildId;
  }

  /** Edits `previous`, or without it creates a message. */
  async write(
    previous: RemotePost | undefined,
    draft: Draft,
    sendGuard: SendGuard,
  ): Promise<Outcome<ProviderWriteResult>> {
    const attachedIds = (previous?.meta?.attachmentIds ?? {}) as AttachmentIds;
    const body = createMessageRequest(draft, attachedIds, this.#pendingFiles);
    if (!body) return FILE_MISSING;
    const request = { ...body, messageId: previous?.id, sendGuard };
    return mapSuccess(await this.#client.send(previous ? 'edit' : 'create', request, messageSchema), (message) => {
      const meta = draft.uploads.length > 0 && { attachmentIds: matchAttachments(draft, attachedIds, message) };
      return { remotePost: { ...this.#toRemotePost(message), ...(meta && { meta }) } };
    });
  }

  async remove({ id }: RemotePost, sendGuard: SendGuard): Promise<Outcome<void>> {
    const outcome = await this.#client.send('delete', { messageId: id, sendGuard }, z.unknown());
    const isDeleted = outcome.kind === 'done' || (outcome.kind === 'refused' && outcome.cause === 'gone');
    return isDeleted ? toSuccess(undefined) : outcome;
  }

  /** A webhook can read only its own messages. */
  async locate(reference: string): Promise<Outcome<LocatedPost>> {
    const messageId = MESSAGE_REFERENCE.exec(reference.trim())?.[1];
    if (!messageId) {
      return { kind: 'refused', reason: 'Expected the id of a Discord message, or its URL from "Copy Message Link"' };
    }
    return mapSuccess(await this.#client.send('read', { messageId }, messageSchema), (message) => {
      const remotePost = this.#toRemotePost(message);
      return { root: remotePost, parent: remotePost, own: true, text: message.content };
    });
  }

  #toRemotePost({ id, channel_id: channelId }: Message): RemotePost {
    return { id, url: `https://discord.com/channels/${this.#guildId}/${channelId}/${id}` };
  }
}

/** Discord may change a file's name, so the new attachments are matched with the new uploads by their order. */
function matchAttachments({ uploads }: Draft, attachedIds: AttachmentIds, { attachments }: Message): AttachmentIds {
  const previousIds = new Set(Object.values(attachedIds));
  const newIds = attachments.map(({ id }) => id).filter((id) => !previousIds.has(id));
  const entries = uploads.map(({ id }) => [id, attachedIds[id] ?? newIds.shift()]);
  return Object.fromEntries(entries.filter(([, attachmentId]) => attachmentId !== undefined));
}
