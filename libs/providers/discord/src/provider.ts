import { toPrintableLine } from '@tgmirror/base';
import {
  type Failure,
  mapSuccess,
  memoizeSuccess,
  type Outcome,
  type Provider,
  type ProviderDeps,
  toSuccess,
} from '@tgmirror/provider-sdk';
import * as z from 'zod';
import type { DiscordAccount } from './account-schema.ts';
import { capabilities } from './capabilities.ts';
import { DiscordClient } from './client.ts';
import { FORMAT } from './format.ts';
import { snowflakeSchema, WebhookMessages } from './messages.ts';
import { PendingFiles } from './pending-files.ts';
import { parseWebhookUrl } from './webhook-url.ts';

const NO_READ_BACK: Failure = {
  kind: 'refused',
  cause: 'unverifiable',
  reason: 'A Discord webhook cannot list its messages, so check the channel',
};
const NO_REACTIONS: Failure = {
  kind: 'refused',
  reason: 'A Discord webhook can neither react to nor forward a message',
};

const descriptionSchema = z.object({
  id: snowflakeSchema,
  name: z.string().nullish(),
  guild_id: snowflakeSchema.nullish(),
});

/** One incoming webhook. Creating it sends no request. */
export function createProvider(account: DiscordAccount, deps: ProviderDeps): Provider {
  const webhook = parseWebhookUrl(account.webhook_url);
  if (!webhook) throw new Error('createProvider requires a webhook_url that accountSchema accepts.');
  const client = new DiscordClient(webhook, deps);
  const pendingFiles = new PendingFiles();
  const fetchDescription = () => client.send('describe', {}, descriptionSchema);
  const getDescription = memoizeSuccess(fetchDescription);
  const ping = async (): Promise<Outcome<void>> => mapSuccess(await fetchDescription(), () => undefined);

  async function withMessages<T>(action: (messages: WebhookMessages) => Promise<Outcome<T>>): Promise<Outcome<T>> {
    const description = await getDescription();
    if (description.kind !== 'done') return description;
    return action(new WebhookMessages(client, pendingFiles, description.value.guild_id ?? '@me'));
  }

  return {
    capabilities,
    getFormat: async () => toSuccess(FORMAT),
    // The account is the webhook, not its channel: another webhook can neither edit nor delete these messages.
    getIdentity: async () =>
      mapSuccess(await getDescription(), ({ id, name }) => ({
        id: webhook.threadId ? `${id}/${webhook.threadId}` : id,
        handle: toPrintableLine(name ?? id),
      })),
    ping,
    checkAccess: ping,
    getCost: () => 0,
    getWriteDelayMs: (operation) => client.getDelayMs(operation),
    upload: async (file, _item, sendGuard, options) =>
      sendGuard()
        ? toSuccess(await pendingFiles.add(file, options?.retainedFiles))
        : { kind: 'not-sent', reason: 'The upload was cancelled' },
    create: (draft, sendGuard) => withMessages((messages) => messages.write(undefined, draft, sendGuard)),
    edit: (previous, draft, sendGuard) => withMessages((messages) => messages.write(previous, draft, sendGuard)),
    remove: (remotePost, sendGuard) => withMessages((messages) => messages.remove(remotePost, sendGuard)),
    locatePost: (reference) => withMessages((messages) => messages.locate(reference)),
    findMatches: async () => NO_READ_BACK,
    like: async () => NO_REACTIONS,
    repost: async () => NO_REACTIONS,
  };
}
