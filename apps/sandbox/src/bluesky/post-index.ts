import { isDeepStrictEqual } from 'node:util';

const EDIT_WINDOW_MS = 5 * 60_000;

type PostRecord = Record<string, unknown>;

/** The fields of `app.bsky.feed.defs#postView` that identify the version that readers see. */
export interface PostView {
  uri: string;
  cid: string;
  record: PostRecord;
  indexedAt: string;
  editedAt?: string;
}

/**
 * The AppView's index of posts, with the rules of its `indexing/plugins/post.ts` and `indexing/post-edit.ts`: it
 * applies one update within five minutes of first indexing a post, and only to the editable fields.
 */
export class PostIndex {
  readonly #views = new Map<string, PostView>();

  /** Handles a create or an update from the firehose. Returns false if it is ignored. */
  put(uri: string, cid: string, record: PostRecord, now: number): boolean {
    const current = this.#views.get(uri);
    const timestamp = new Date(now).toISOString();
    if (!current) {
      this.#views.set(uri, { uri, cid, record, indexedAt: timestamp });
      return true;
    }
    if (current.cid === cid || current.editedAt || now > Date.parse(current.indexedAt) + EDIT_WINDOW_MS) return false;
    if (!isValidEdit(current.record, record)) return false;
    this.#views.set(uri, { ...current, cid, record, editedAt: timestamp });
    return true;
  }

  delete(uri: string): void {
    this.#views.delete(uri);
  }

  /** The `posts` of `app.bsky.feed.getPosts`, which omits unknown URIs. */
  getPosts(uris: string[]): PostView[] {
    return uris.flatMap((uri) => this.#views.get(uri) ?? []);
  }
}

const EDITABLE_PATH = /^(?:\$type|text|langs|labels)(?:\/|$)|^facets\/\d+\/index\/|(?:^|\/)alt$/;

function isValidEdit(previous: PostRecord, next: PostRecord): boolean {
  const [before, after] = [new Map(listLeaves(previous)), new Map(listLeaves(next))];
  const selectFixed = (leaves: Map<string, unknown>): Map<string, unknown> =>
    new Map([...leaves].filter(([path]) => !EDITABLE_PATH.test(path)));
  const selectLabels = (leaves: Map<string, unknown>): Set<unknown> =>
    new Set([...leaves].flatMap(([path, value]) => (/^labels\/values\/\d+\/val$/.test(path) ? [value] : [])));
  return (
    isDeepStrictEqual(selectFixed(before), selectFixed(after)) && selectLabels(before).isSubsetOf(selectLabels(after))
  );
}

/** Every primitive value with its path. Empty arrays and objects have none, so they equal absent ones. */
function listLeaves(value: unknown, path = ''): [string, unknown][] {
  if (typeof value !== 'object' || value === null) return [[path, value]];
  return Object.entries(value).flatMap(([key, child]) => listLeaves(child, path ? `${path}/${key}` : key));
}
