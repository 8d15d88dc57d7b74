import type { Overview } from '@tgmirror/operations';
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { AccountsScreen } from './accounts/accounts-screen.tsx';
import { OverviewScreen } from './overview/overview-screen.tsx';
import { PostScreen } from './posts/post-screen.tsx';
import { PostsSection } from './posts/posts-section.tsx';
import { RulesScreen } from './rules/rules-screen.tsx';
import { Header } from './shell/header.tsx';
import { ConnectionNotice, NoticeList } from './shell/notices.tsx';
import { connectionProblem, useQuery } from './shell/polling.ts';
import { useUrl } from './shell/router.tsx';
import { useStore } from './shell/store.ts';
import { DialogHost } from './ui/dialog.tsx';
import { ToastHost } from './ui/toast.tsx';

export function App(): VNode {
  const { pathname } = useUrl();
  const { data: overview, error } = useQuery('overview', {});
  const isStale = useStore(connectionProblem) !== undefined;
  const count = overview?.attention.count;
  useEffect(() => {
    document.title = count ? `(${count}) tgmirror` : 'tgmirror';
  }, [count]);
  return (
    <div class={isStale ? 'stale' : undefined}>
      <Header overview={overview} />
      <ConnectionNotice overviewError={error} />
      <NoticeList notices={overview?.notices ?? []} />
      <Screen key={pathname} path={pathname} overview={overview} />
      <DialogHost />
      <ToastHost />
    </div>
  );
}

function Screen({ path, overview }: { path: string; overview: Overview | undefined }): VNode {
  const postRef = path.match(/^\/posts\/(.+)/)?.[1];
  if (postRef) return <PostScreen postRef={decodeURIComponent(postRef)} />;
  if (path === '/rules') return <RulesScreen />;
  if (path === '/accounts') return <AccountsScreen />;
  if (path !== '/posts') return <OverviewScreen overview={overview} />;
  return (
    <main>
      <PostsSection title="Posts" hasFilters />
    </main>
  );
}
