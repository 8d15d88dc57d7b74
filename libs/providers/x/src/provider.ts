import {
  mapSuccess,
  type Outcome,
  type Provider,
  type ProviderDeps,
  sanitizeServerMessage,
  toSuccess,
} from '@tgmirror/provider-sdk';
import { checkAccess, fetchIdentity } from './account.ts';
import type { XAccount } from './account-schema.ts';
import { capabilities } from './capabilities.ts';
import { createConnection } from './connection.ts';
import { computeCost, createFormat } from './format.ts';
import { fetchPost, parsePostId } from './locate.ts';
import { getPostText } from './match.ts';
import { Uploader } from './media.ts';
import { toRemotePost } from './post.ts';
import { scanTimeline } from './scan.ts';
import { createPost, deletePost, editPost, likePost, repostPost } from './writes.ts';

/** Creates the provider for one X account. Sends no request. */
export function createProvider(account: XAccount, deps: ProviderDeps): Provider {
  const { client, getIdentity, session } = createConnection(account, deps);
  const format = toSuccess(createFormat(account));

  async function withUserId<T>(action: (userId: string) => Promise<Outcome<T>>): Promise<Outcome<T>> {
    const currentUser = await getIdentity();
    return currentUser.kind === 'done' ? action(currentUser.value.id) : currentUser;
  }

  return {
    capabilities,
    getFormat: async () => format,
    getIdentity,
    ping: async () => mapSuccess(await fetchIdentity(client), () => undefined),
    oauth: session,
    async checkAccess() {
      const scopes = await session?.checkScopes();
      return scopes && scopes.kind !== 'done' ? scopes : checkAccess(client);
    },
    getCost: (part) => computeCost(account, part),
    upload: (file, { alt }, sendGuard, options) => new Uploader(client, sendGuard, options).upload(file, alt),
    create: (draft, sendGuard) => createPost(client, draft, sendGuard),
    edit: (previous, draft, sendGuard) => editPost(client, previous, draft, sendGuard),
    remove: (remotePost, sendGuard) => deletePost(client, remotePost, sendGuard),
    findMatches: (writes, since) => withUserId((userId) => scanTimeline(client, userId, writes, since)),
    async locatePost(reference) {
      const id = parsePostId(reference.trim(), account.url);
      if (!id)
        return {
          kind: 'refused',
          reason: `"${sanitizeServerMessage(reference)}" is neither the URL of a post on X nor its id`,
        };
      return withUserId(async (userId) =>
        mapSuccess(await fetchPost(client, id), (post) => {
          // Only the newest version can be edited. A reply refers only to its parent, so `root` is unused.
          const remotePost = toRemotePost(post.history.at(-1) ?? id);
          return { root: remotePost, parent: remotePost, own: post.authorId === userId, text: getPostText(post) };
        }),
      );
    },
    like: (remotePost, sendGuard) => withUserId((userId) => likePost(client, userId, remotePost, sendGuard)),
    repost: (remotePost, sendGuard) => withUserId((userId) => repostPost(client, userId, remotePost, sendGuard)),
  };
}
