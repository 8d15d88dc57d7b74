import type { ConsoleInput, PostList, PostView } from '@tgmirror/operations';
import type { VNode } from 'preact';
import { runQuery } from '../shell/http.ts';
import { REFRESH_INTERVAL_MS, SLOW_REFRESH_INTERVAL_MS, useDebounced, usePolling, useQuery } from '../shell/polling.ts';
import { formatCurrentUrl, Link, setParameters, useUrl } from '../shell/router.tsx';
import { EmptyState } from '../ui/banner.tsx';
import { SearchBox, Select } from '../ui/fields.tsx';
import { formatKey } from '../ui/format.ts';
import { Section } from '../ui/section.tsx';
import { ShowMore } from '../ui/show-more.tsx';
import { Message } from '../ui/text.tsx';
import { PostItem } from './post-item.tsx';

const PAGE_SIZE = 20;
const MAX_REQUEST_SIZE = 100;
const FILTER_NAMES = ['chat', 'account', 'status'] as const;

/** Follows the cursor for as many requests as `count` posts need, so that the list has no gap after a refresh. */
async function loadPosts(filter: ConsoleInput<'posts'>, count: number): Promise<PostList> {
  const postsByRef = new Map<string, PostView>();
  let before = filter.before;
  for (let remaining = count; ; remaining -= MAX_REQUEST_SIZE) {
    const page = await runQuery('posts', { ...filter, before, limit: Math.min(remaining, MAX_REQUEST_SIZE) });
    for (const post of page.posts) postsByRef.set(post.ref, post);
    if (page.next_cursor === null || remaining <= MAX_REQUEST_SIZE) return { ...page, posts: [...postsByRef.values()] };
    before = page.next_cursor;
  }
}

/** A new filter starts at the newest post. */
const setFilter = (name: string, value: string): void =>
  setParameters({ [name]: value, before: undefined, count: undefined });

/** The list of posts that the URL's `query`, `chat`, `account`, `status`, `before` and `count` select. */
export function PostsSection({ title, hasFilters }: { title: string; hasFilters?: boolean }): VNode {
  const parameters = useUrl().searchParams;
  const typedQuery = parameters.get('query') ?? '';
  const query = useDebounced(typedQuery.trim());
  const count = Math.max(Math.floor(Number(parameters.get('count'))) || 0, PAGE_SIZE);
  const entries = [...FILTER_NAMES, 'before'].map((name) => [name, parameters.get(name) ?? undefined]);
  const filter: ConsoleInput<'posts'> = { ...Object.fromEntries(entries), query };
  const intervalMs = REFRESH_INTERVAL_MS * Math.ceil(count / MAX_REQUEST_SIZE);
  const { data, error } = usePolling(() => loadPosts(filter, count), JSON.stringify([filter, count]), intervalMs);
  const isFiltered = Object.values(filter).some(Boolean);
  const search = (
    <SearchBox
      label="Search posts"
      placeholder="Search, or paste a t.me link"
      value={typedQuery}
      onChange={(value) => setFilter('query', value)}
    />
  );
  const problem = error?.code === 'invalid' ? error.message : undefined;
  return (
    <Section id="posts" title={query ? 'Search results' : title} controls={search}>
      {hasFilters && <Filters parameters={parameters} />}
      {filter.before && (
        <p class="newest-link">
          <Link href={formatCurrentUrl({ before: undefined, count: undefined })}>Back to the newest posts</Link>
        </p>
      )}
      {problem || data?.posts.length === 0 ? (
        <NoPosts isFiltered={isFiltered} note={problem ?? data?.note} />
      ) : (
        data && (
          <ol class="card posts">
            {data.posts.map((post) => (
              <PostItem key={post.ref} post={post} />
            ))}
          </ol>
        )
      )}
      {data && (
        <ShowMore
          count={data.posts.length}
          hasMore={data.next_cursor !== null}
          onClick={() => setParameters({ count: count + PAGE_SIZE })}
        >
          {count >= MAX_REQUEST_SIZE && (
            <Link href={formatCurrentUrl({ before: data.next_cursor ?? undefined })}>Next page</Link>
          )}
        </ShowMore>
      )}
    </Section>
  );
}

function NoPosts({ isFiltered, note }: { isFiltered: boolean; note: string | undefined }): VNode {
  if (!isFiltered)
    return <EmptyState title="No posts yet">A post in a mirrored channel appears here within seconds.</EmptyState>;
  return (
    <EmptyState title="No post found">
      <Message text={note ?? 'No stored post matches all of the words and filters.'} />
    </EmptyState>
  );
}

function Filters({ parameters }: { parameters: URLSearchParams }): VNode {
  const { chats = [], accounts = [], statuses = [] } = useQuery('choices', {}, SLOW_REFRESH_INTERVAL_MS).data ?? {};
  const optionsByName: Record<(typeof FILTER_NAMES)[number], (readonly [string, string])[]> = {
    chat: [['', 'All chats'], ...chats.map(({ id, title }) => [String(id), title] as const)],
    account: [['', 'All accounts'], ...accounts.map(({ account, label }) => [account, label] as const)],
    status: [['', 'Any status'], ...statuses.map((status) => [status, formatKey(status)] as const)],
  };
  return (
    <div class="filters">
      {FILTER_NAMES.map((name) => (
        <Select
          key={name}
          label={formatKey(name)}
          value={parameters.get(name) ?? ''}
          options={optionsByName[name]}
          onChange={(value) => setFilter(name, value)}
        />
      ))}
    </div>
  );
}
