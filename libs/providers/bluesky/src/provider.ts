import { MINUTE, toIsoTime } from '@tgmirror/base';
import type { MediaFile } from '@tgmirror/media';
import {
  mapSuccess,
  type Outcome,
  type Provider,
  type ProviderDeps,
  type RemotePost,
  type SendGuard,
  sanitizeServerMessage,
  toSuccess,
  type Upload,
} from '@tgmirror/provider-sdk';
import * as z from 'zod';
import type { BlueskyAccount } from './account-schema.ts';
import { AppView } from './app-view.ts';
import { type BlobRef, BlobUploader } from './blobs.ts';
import { capabilities } from './capabilities.ts';
import { createFormat } from './format.ts';
import { HandleResolver } from './handle-resolver.ts';
import { locatePost } from './locate.ts';
import { LoginRenewer } from './login.ts';
import { PostRepository } from './post-repository.ts';
import { toStrongRef } from './record-location.ts';
import { createReplacer } from './replacer.ts';
import { RepoClient } from './repo-client.ts';
import { Session } from './session.ts';
import { VideoUploader } from './video.ts';
import { XrpcClient } from './xrpc-client.ts';

/** A server may garbage-collect an unused blob after an hour. */
const UPLOAD_TTL_MS = 55 * MINUTE;

const accountStatusSchema = z.object({ active: z.boolean().optional(), status: z.string().optional() });

/** One account on Bluesky, or on any other server of the AT Protocol. */
export function createProvider(account: BlueskyAccount, deps: ProviderDeps): Provider {
  const { clock } = deps;
  const xrpc = new XrpcClient(deps);
  const session = new Session(xrpc, deps.login, new LoginRenewer(account, xrpc));
  const repo = new RepoClient(session);
  const handles = new HandleResolver(session, clock);
  const appView = new AppView(session, clock);
  const posts = new PostRepository(session, repo, handles, appView, clock);
  const blobs = new BlobUploader(session, clock);
  const videos = new VideoUploader({ session, xrpc, blobs, clock }, account.video_url);
  const format = toSuccess(createFormat(account));

  async function withDid<T>(action: (did: string) => Promise<Outcome<T>>): Promise<Outcome<T>> {
    const login = await session.login();
    return login.kind === 'done' ? action(login.value.did) : login;
  }

  async function addReaction($type: string, remotePost: RemotePost, sendGuard: SendGuard): Promise<Outcome<void>> {
    const record = { $type, subject: toStrongRef(remotePost), createdAt: toIsoTime(clock.now()) };
    return mapSuccess(await withDid((did) => repo.add(did, record, sendGuard)), () => undefined);
  }

  return {
    capabilities,
    getFormat: async () => format,
    getIdentity: async () => mapSuccess(await session.login(), ({ did, handle }) => ({ id: did, handle })),
    ping: () => checkAccountStatus(session),
    // A login has no scopes: an active account can write and read back.
    checkAccess: () => checkAccountStatus(session),
    checkUploads: () => videos.checkLimits(),
    getUploadQuota: () => blobs.getQuota(),
    getCost: () => 0,
    async upload(file, _item, sendGuard, options) {
      const blob = await (file.kind === 'video' ? videos : blobs).upload(file, sendGuard, options);
      return mapSuccess(blob, (value) => toUpload(value, file, clock.now()));
    },
    create: (draft, sendGuard) => posts.create(draft, sendGuard),
    edit: (previous, draft, sendGuard) => posts.edit(previous, draft, sendGuard),
    replacer: createReplacer({
      session,
      repo,
      appView,
      resolveLocation: (remotePost) => posts.resolveLocation(remotePost),
    }),
    remove: (remotePost, sendGuard) => posts.remove(remotePost, sendGuard),
    findMatches: (writes) => posts.scan(writes),
    locatePost: (reference) => withDid((did) => locatePost(reference, { did, repo, handles })),
    like: (remotePost, sendGuard) => addReaction('app.bsky.feed.like', remotePost, sendGuard),
    repost: (remotePost, sendGuard) => addReaction('app.bsky.feed.repost', remotePost, sendGuard),
  };
}

/** An inactive account can still log in, so its status must be requested. */
async function checkAccountStatus(session: Session): Promise<Outcome<void>> {
  const nsid = 'com.atproto.server.getSession';
  const outcome = await session.call({ method: 'GET', nsid, intent: 'read', schema: accountStatusSchema });
  if (outcome.kind !== 'done') return outcome;
  const { active, status = 'inactive' } = outcome.value;
  if (active !== false) return toSuccess(undefined);
  return {
    kind: 'operator',
    reason: `The Bluesky account is ${sanitizeServerMessage(status)} (restore it in the Bluesky app)`,
  };
}

function toUpload(blob: BlobRef, { kind, width, height, animated }: MediaFile, now: number): Upload {
  const aspectRatio = width && height ? { width, height } : undefined;
  const meta = { blob, aspectRatio, ...(kind === 'video' && animated && { isConvertedGif: true }) };
  return { id: blob.ref.$link, expiresAt: now + UPLOAD_TTL_MS, meta };
}
