import {
  mapSuccess,
  memoizeSuccess,
  type Outcome,
  type Provider,
  type ProviderDeps,
  toSuccess,
} from '@tgmirror/provider-sdk';
import { type CurrentAccount, checkScopes, fetchCurrentAccount } from './account.ts';
import type { MastodonAccount } from './account-schema.ts';
import { capabilities } from './capabilities.ts';
import { MastodonClient } from './client.ts';
import { fetchServerInfo } from './format.ts';
import { findStatus } from './locate.ts';
import { uploadMedia } from './media.ts';
import { scanStatuses } from './scan.ts';
import type { Software } from './software.ts';
import { getStatusText, toRemotePost } from './status.ts';
import { findMissingStatuses } from './verify.ts';
import { createStatus, deleteStatus, editStatus, sendReaction } from './writes.ts';

/** An account on Mastodon, or on a compatible server. Creating it sends no request. */
export function createProvider(account: MastodonAccount, deps: ProviderDeps): Provider {
  const client = new MastodonClient(account, deps);
  const { host } = new URL(account.url);
  const getCurrentAccount = memoizeSuccess(() => fetchCurrentAccount(client));
  const createServerInfoCache = () => memoizeSuccess(() => fetchServerInfo(client));
  let getServerInfo = createServerInfoCache();

  async function withSoftware<T>(action: (software: Software) => Promise<Outcome<T>>): Promise<Outcome<T>> {
    const info = await getServerInfo();
    return info.kind === 'done' ? action(info.value.software) : info;
  }

  async function withAccount<T>(
    action: (currentAccount: CurrentAccount, software: Software) => Promise<Outcome<T>>,
  ): Promise<Outcome<T>> {
    const currentAccount = await getCurrentAccount();
    return currentAccount.kind === 'done'
      ? withSoftware((software) => action(currentAccount.value, software))
      : currentAccount;
  }

  /** A rejection may mean that the server has lowered a limit, so the next post reads the limits again. */
  async function refreshLimitsOnRejection<T>(write: Promise<Outcome<T>>): Promise<Outcome<T>> {
    const outcome = await write;
    if (outcome.kind === 'refused' && !outcome.cause) getServerInfo = createServerInfoCache();
    return outcome;
  }

  return {
    capabilities,
    getFormat: async () => mapSuccess(await getServerInfo(), ({ format }) => format),
    getIdentity: async () =>
      mapSuccess(await getCurrentAccount(), (currentAccount) => ({
        id: `${host}/${currentAccount.id}`,
        handle: `${currentAccount.username}@${host}`,
      })),
    ping: async () => mapSuccess(await fetchCurrentAccount(client), () => undefined),
    async checkAccess() {
      const currentAccount = await fetchCurrentAccount(client);
      return currentAccount.kind === 'done'
        ? withSoftware((software) => checkScopes(client, software, currentAccount.value.id))
        : currentAccount;
    },
    getCost: () => 0,
    upload: (file, { alt }, sendGuard, options) =>
      refreshLimitsOnRejection(uploadMedia(client, file, alt, sendGuard, options)),
    create: (draft, sendGuard) =>
      withSoftware((software) => refreshLimitsOnRejection(createStatus(client, software, draft, sendGuard))),
    edit: (previous, draft, sendGuard) =>
      withAccount((currentAccount, software) => {
        // An account that marks all its media as sensitive must not lose the flag in an edit. On snac the same field
        // is a reading preference.
        const part =
          currentAccount.source?.sensitive && software !== 'snac' ? { ...draft.part, sensitive: true } : draft.part;
        return refreshLimitsOnRejection(editStatus(client, software, previous, { ...draft, part }, sendGuard));
      }),
    remove: (remotePost, sendGuard) => deleteStatus(client, remotePost, sendGuard),
    findMatches: (writes, since) =>
      withAccount((currentAccount, software) => scanStatuses(client, software, currentAccount.id, writes, since)),
    findMissingPosts: (remotePosts, since) =>
      withAccount(async (currentAccount, software) =>
        // The other servers have no such spam filter.
        software === 'mastodon' ? findMissingStatuses(client, currentAccount.id, remotePosts, since) : toSuccess([]),
      ),
    locatePost: (reference) =>
      withAccount(async (currentAccount, software) =>
        mapSuccess(await findStatus(client, software, reference.trim()), (status) => {
          // A reply refers only to its parent, so `root` is unused.
          const remotePost = toRemotePost(status, client.url);
          return {
            root: remotePost,
            parent: remotePost,
            own: status.account.id === currentAccount.id,
            text: getStatusText(status),
          };
        }),
      ),
    like: (remotePost, sendGuard) => sendReaction(client, 'favourite', remotePost, sendGuard),
    repost: (remotePost, sendGuard) => sendReaction(client, 'reblog', remotePost, sendGuard),
  };
}
