import { randomInt, randomUUID } from 'node:crypto';
import { SECOND, UserError } from '@tgmirror/base';
import type { ProviderName } from '@tgmirror/config';
import { fitMedia } from '@tgmirror/media';
import { type Part, type PartMedia, renderVerbatim } from '@tgmirror/post';
import type { RemotePost, Upload } from '@tgmirror/provider-sdk';
import type { ActionResult } from '@tgmirror/queue';
import type { OperationContext } from '../context.ts';
import type { ActionInput } from '../contracts/actions.ts';
import { type AccountClient, createAccountClient } from './account-client.ts';
import { listProviderAccounts } from './submit-message.ts';

/* A native action is a direct request: it is sent once, never retried, and not recorded as a publication. */

const alwaysAllowSend = (): boolean => true;

type NativeVerb = 'create_post' | 'delete_post' | 'like' | 'repost';

export const createNativePost = createNativeHandler('create_post', createPost);
export const deleteNativePost = createNativeHandler('delete_post', createPostRequest('remove'));
export const likePost = createNativeHandler('like', createPostRequest('like'));
export const repostPost = createNativeHandler('repost', createPostRequest('repost'));

function createNativeHandler<Input extends { account?: string }>(
  verb: NativeVerb,
  sendRequest: (client: AccountClient, input: Input, context: OperationContext) => Promise<RemotePost>,
) {
  return async (context: OperationContext, provider: ProviderName, input: Input): Promise<ActionResult> => {
    const account = selectAccountName(context, provider, input.account);
    const { id, url } = await sendRequest(await createAccountClient(context, account), input, context);
    const status = verb === 'delete_post' ? 'retracted' : 'published';
    return {
      action: `${provider}.${verb}`,
      status,
      reason: null,
      source_key: null,
      source_version: null,
      publications: [{ ref: id, account, provider, status, reason: null, urls: [url] }],
      media_omissions: [],
    };
  };
}

/** A request that looks up the post at `url`, and calls the provider's `method` on it. */
function createPostRequest(method: 'remove' | 'like' | 'repost') {
  return async ({ provider, unwrapOutcome }: AccountClient, { url }: ActionInput<'like'>): Promise<RemotePost> => {
    const { parent: post, own } = await unwrapOutcome(provider.locatePost(url));
    if (method === 'remove' && !own) throw new UserError('invalid', `url: ${url} is another account's post.`);
    await unwrapOutcome(provider[method](post, alwaysAllowSend));
    return post;
  };
}

async function createPost(
  { provider, unwrapOutcome, chargeBudget }: AccountClient,
  input: ActionInput<'create_post'>,
  { clock, temporaryStorage }: OperationContext,
): Promise<RemotePost> {
  const now = clock.now();
  const format = await unwrapOutcome(provider.getFormat());
  const { text, images, language, visibility } = input;
  if (!text.trim() && images.length === 0) throw new UserError('invalid', 'text: a post needs a text or an image.');
  if (!format.fits(text)) throw new UserError('too_large', 'text: too long for one post on this network.');
  if (images.length > format.maxImages)
    throw new UserError('too_large', `images: a post can have at most ${format.maxImages}.`);

  if (input.reply_to !== undefined && provider.capabilities.lacksReplies) {
    throw new UserError('invalid', 'reply_to: this network does not support replies.');
  }

  await using retainedFiles = temporaryStorage.createScope();
  const thread = input.reply_to === undefined ? undefined : await unwrapOutcome(provider.locatePost(input.reply_to));
  const media: PartMedia[] = [];
  const uploads: Upload[] = [];
  for (const [index, { base64, alt }] of images.entries()) {
    await using temporaryFiles = temporaryStorage.createScope();
    const fitted = await fitMedia({ bytes: Buffer.from(base64, 'base64') }, 'image', format.media, { temporaryFiles });
    if (fitted.kind !== 'fitted') throw new UserError('invalid', `images[${index}]: ${fitted.reason}`);
    media.push({ kind: 'image', file: { key: String(index) }, alt });
    uploads.push(await unwrapOutcome(provider.upload(fitted.file, { alt }, alwaysAllowSend, { retainedFiles })));
  }
  const part: Part = { ...renderVerbatim(text, format), media, language, visibility };
  await chargeBudget(provider.getCost(part));
  const slot = { chatId: randomInt(2 ** 40), messageId: randomInt(2 ** 30), date: Math.floor(now / SECOND), part: 0 };
  const draft = { part, uploads, thread, slot, idempotencyKey: randomUUID(), createdAt: now };
  return (await unwrapOutcome(provider.create(draft, alwaysAllowSend))).remotePost;
}

function selectAccountName(context: OperationContext, provider: ProviderName, requested: string | undefined): string {
  const [name, other] = listProviderAccounts(context, provider, requested);
  if (!name) throw new UserError('config', `The configuration has no ${provider} account.`);
  if (other) throw new UserError('invalid', `account: required, because there are several accounts on ${provider}.`);
  return name;
}
