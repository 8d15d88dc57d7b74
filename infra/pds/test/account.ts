import { randomUUID } from 'node:crypto';
import { inject } from 'vitest';
import type { PostView } from '../../../apps/sandbox/src/bluesky/post-index.ts';

/** A record as the PDS lists it. */
export interface StoredRecord {
  uri: string;
  cid: string;
  value: Record<string, unknown>;
}

/** A new account on the PDS, read with plain `fetch` so that assertions do not depend on tgmirror's client. */
export interface PdsAccount {
  did: string;
  /** Its entry under `accounts` in tgmirror.yaml, with an app password. */
  config: { provider: 'bluesky'; url: string; identifier: string; password: string };
  /** In key order. */
  listRecords(collection?: string): Promise<StoredRecord[]>;
  /** What the AppView shows of these posts. */
  getPostViews(uris: string[]): Promise<PostView[]>;
  getBlob(cid: string): Promise<Buffer>;
  /** Calls a procedure as the account's owner. */
  callProcedure(nsid: string, input: object): Promise<void>;
}

async function callXrpc(url: string, path: string, input?: object, token?: string): Promise<Response> {
  const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
  const post = input && { method: 'POST', headers, body: JSON.stringify(input) };
  const response = await fetch(`${url}/xrpc/${path}`, post);
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return response;
}

const readJson = async <T>(response: Promise<Response>): Promise<T> => (await response).json() as Promise<T>;

export async function createAccount(url = inject('pdsUrl')): Promise<PdsAccount> {
  const xrpc = callXrpc.bind(undefined, url);
  const handle = `news-${randomUUID().slice(0, 8)}.test`;
  const { did, accessJwt } = await readJson<{ did: string; accessJwt: string }>(
    xrpc('com.atproto.server.createAccount', { handle, email: `owner@${handle}`, password: randomUUID() }),
  );
  const { password } = await readJson<{ password: string }>(
    xrpc('com.atproto.server.createAppPassword', { name: 'tgmirror' }, accessJwt),
  );
  return {
    did,
    config: { provider: 'bluesky', url, identifier: handle, password },
    async listRecords(collection = 'app.bsky.feed.post') {
      const query = new URLSearchParams({ repo: did, collection, reverse: 'true', limit: '100' });
      return (await readJson<{ records: StoredRecord[] }>(xrpc(`com.atproto.repo.listRecords?${query}`))).records;
    },
    async getPostViews(uris) {
      const path = `app.bsky.feed.getPosts?${new URLSearchParams(uris.map((uri) => ['uris', uri]))}`;
      return (await readJson<{ posts: PostView[] }>(callXrpc(inject('appViewUrl'), path))).posts;
    },
    async getBlob(cid) {
      const response = await xrpc(`com.atproto.sync.getBlob?${new URLSearchParams({ did, cid })}`);
      return Buffer.from(await response.arrayBuffer());
    },
    async callProcedure(nsid, input) {
      await xrpc(nsid, input, accessJwt);
    },
  };
}
