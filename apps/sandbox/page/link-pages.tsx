import type { JSX } from 'preact';
import { type DemoView, findCopy } from '../src/demo/view.ts';
import { Timeline } from './timeline.tsx';

/** The page at a copy's link: its thread alone. */
export function CopyPage({ view }: { view: DemoView }): JSX.Element {
  const copy = findCopy(view, location.pathname);
  const channelPostId = copy?.entry.channelPostId;
  return (
    <main class="single">
      {copy ? (
        <Timeline timeline={copy.timeline} entries={[copy.entry]} isSelected />
      ) : (
        <>
          <h2>This copy is no longer published</h2>
          <p>It was retracted, or an edit replaced it with a post that has another link.</p>
        </>
      )}
      <a class="button" href={channelPostId ? `/?post=${channelPostId}` : '/'}>
        {channelPostId ? 'Compare with the original' : 'Back to the demo'}
      </a>
    </main>
  );
}

/** The page that opens instead of a real site. */
export function LinkPage(): JSX.Element {
  return (
    <main class="single">
      <h2>This link leaves the demo</h2>
      <p>The demo opens no real site. On a real network, readers would go to:</p>
      <code>{new URLSearchParams(location.search).get('url')}</code>
      <a class="button" href="/">
        Back to the demo
      </a>
    </main>
  );
}
