import { useEffect, useState } from 'preact/hooks';
import { type ChannelPostView, getPostText } from '../src/demo/view.ts';

/** The query string, whose `post` or `tag` selects the posts to show, and a function that navigates to another. */
export function useSearch(): [search: string, navigate: (search: string) => void] {
  const [search, setSearch] = useState(location.search);
  useEffect(() => {
    const readLocation = (): void => setSearch(location.search);
    addEventListener('popstate', readLocation);
    return () => removeEventListener('popstate', readLocation);
  }, []);

  function navigate(nextSearch: string): void {
    if (nextSearch !== location.search) history.pushState(null, '', `/${nextSearch}`);
    setSearch(nextSearch);
  }
  return [search, navigate];
}

export function filterPosts(posts: ChannelPostView[], search: string): ChannelPostView[] {
  const query = new URLSearchParams(search);
  const [id, tag] = [query.get('post'), query.get('tag')?.toLowerCase()];
  if (tag) return posts.filter((post) => getPostText(post).toLowerCase().includes(`#${tag}`));
  return id ? posts.filter((post) => post.id === id) : posts;
}
