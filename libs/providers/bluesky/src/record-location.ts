import type { RemotePost } from '@tgmirror/provider-sdk';

export const POST_COLLECTION = 'app.bsky.feed.post';

/** A post's location. `repo` is a DID, or a handle if it comes from user input. */
export interface RecordLocation {
  repo: string;
  rkey: string;
}

const AT_URI = /^at:\/\/([\w.:%-]+)\/app\.bsky\.feed\.post\/([\w.:~-]+)$/i;
const WEB_URL = /^(?:https?:\/\/)?(?:www\.)?bsky\.app\/profile\/@?([\w.:%-]+)\/post\/([\w.:~-]+)\/?(?:[?#].*)?$/i;

/** Parses a post's at:// URI or its bsky.app URL. */
export function parsePostUri(text: string): RecordLocation | undefined {
  const [, repo, rkey] = AT_URI.exec(text) ?? WEB_URL.exec(text) ?? [];
  return repo && rkey ? { repo: repo.replace(/^did%3A(\w+)%3A/i, 'did:$1:'), rkey } : undefined;
}

export const getProfileUrl = (actor: string): string => `https://bsky.app/profile/${actor}`;

export function toRemotePost({ repo, rkey }: RecordLocation, cid: string): RemotePost {
  return { id: `at://${repo}/${POST_COLLECTION}/${rkey}`, url: `${getProfileUrl(repo)}/post/${rkey}`, meta: { cid } };
}

/** Converts a handle from user input to its canonical form. */
export const normalizeHandle = (input: string): string => input.trim().replace(/^@/, '').toLowerCase();

/** The CID of the post's version. Undefined for a post that is known only by its URI. */
export function getCid({ meta }: RemotePost): string | undefined {
  return typeof meta?.cid === 'string' ? meta.cid : undefined;
}

/** A `com.atproto.repo.strongRef` to the post. */
export const toStrongRef = (remotePost: RemotePost): object => ({ uri: remotePost.id, cid: getCid(remotePost) });
