import {
  type LocatedPost,
  type Outcome,
  type RemotePost,
  sanitizeServerMessage,
  toSuccess,
} from '@tgmirror/provider-sdk';
import type { HandleResolver } from './handle-resolver.ts';
import { parsePostUri, toRemotePost } from './record-location.ts';
import type { PostVersion, RepoClient } from './repo-client.ts';

const TID = /^[2-7a-z]{13}$/;

/** Finds a post by its URL, its at:// URI or, for one of the account's own, its record key. */
export async function locatePost(
  input: string,
  { did, repo, handles }: { did: string; repo: RepoClient; handles: HandleResolver },
): Promise<Outcome<LocatedPost>> {
  const text = input.trim();
  const parsed = TID.test(text) ? { repo: did, rkey: text } : parsePostUri(text);
  if (!parsed) {
    const reason = `"${sanitizeServerMessage(text)}" is not a Bluesky post: pass its https://bsky.app/profile/…/post/… URL or at:// URI`;
    return { kind: 'refused', reason };
  }
  const author = await handles.resolve(parsed.repo);
  if (author.kind !== 'done') return author;
  const address = { repo: author.value, rkey: parsed.rkey };
  const post = await repo.get(address);
  if (post.kind !== 'done') return post;
  if (!post.value)
    return { kind: 'refused', reason: `Bluesky has no post at ${sanitizeServerMessage(text)}`, cause: 'gone' };
  const parent = toRemotePost(address, post.value.cid);
  return toSuccess({
    root: getThreadRoot(post.value) ?? parent,
    parent,
    own: author.value === did,
    text: post.value.value.text,
  });
}

function getThreadRoot({ value: { reply } }: PostVersion): RemotePost | undefined {
  const address = reply && parsePostUri(reply.root.uri);
  return address && toRemotePost(address, reply.root.cid);
}
