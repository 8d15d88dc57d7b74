import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { PostIndex } from '../../apps/sandbox/src/bluesky/post-index.ts';

const POSTS = 'app.bsky.feed.post';

/** The fields of a firehose event that the index needs. */
interface FirehoseEvent {
  type: string;
  evt: { did?: string; repo?: string; ops?: { action: string; path: string; cid: unknown }[] };
}

export interface FakeAppView {
  url: string;
  /** Indexes the posts in `events` of the PDS at `pdsUrl`, after all earlier events. */
  enqueueEvents(pdsUrl: string, events: FirehoseEvent[]): void;
}

/** A fake AppView on loopback that serves `app.bsky.feed.getPosts` from the events of real servers. */
export async function startFakeAppView(): Promise<FakeAppView> {
  const index = new PostIndex();
  let indexing = Promise.resolve();

  async function indexEvent(pdsUrl: string, { evt: { repo = '', ops = [] } }: FirehoseEvent): Promise<void> {
    for (const { action, path, cid } of ops) {
      const [collection, rkey = ''] = path.split('/');
      const uri = `at://${repo}/${path}`;
      if (collection !== POSTS) continue;
      if (action === 'delete') {
        index.delete(uri);
        continue;
      }
      // A version that is already superseded cannot be read, and is skipped.
      const query = new URLSearchParams({ repo, collection, rkey, cid: String(cid) });
      const response = await fetch(`${pdsUrl}/xrpc/com.atproto.repo.getRecord?${query}`);
      const { value } = (await response.json()) as { value?: Record<string, unknown> };
      if (value) index.put(uri, String(cid), value, Date.now());
    }
  }

  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? '', 'http://127.0.0.1');
    const isGetPosts = pathname === '/xrpc/app.bsky.feed.getPosts';
    const body = isGetPosts ? { posts: index.getPosts(searchParams.getAll('uris')) } : { error: 'InvalidRequest' };
    response.writeHead(isGetPosts ? 200 : 400, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    enqueueEvents(pdsUrl, events) {
      for (const event of events) indexing = indexing.then(() => indexEvent(pdsUrl, event));
    },
  };
}
