import { type JSX, render } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { type DemoView, LINK_PATH } from '../src/demo/view.ts';
import { Columns } from './columns.tsx';
import { CopyPage, LinkPage } from './link-pages.tsx';

type Connection = 'Connecting' | 'Live' | 'Demo stopped';

function App(): JSX.Element {
  const [view, setView] = useState<DemoView>();
  const [connection, setConnection] = useState<Connection>('Connecting');
  useEffect(() => subscribeToView(setView, setConnection), []);

  return (
    <>
      <header class="masthead">
        <h1>
          <a href="/">
            tgmirror <span>demo</span>
          </a>
        </h1>
        <p>
          <strong>These networks are fake servers</strong>
          <span class="wide-only"> on your machine. The mirror is real, but nothing is published.</span>
        </p>
        <span id="connection" role="status" class={connection === 'Live' ? 'live' : ''}>
          {connection}
        </span>
        {view?.consoleUrl && (
          <a class="button" href={view.consoleUrl} target="_blank" rel="noreferrer">
            Console
          </a>
        )}
      </header>
      {view && <Screen view={view} />}
    </>
  );
}

function Screen({ view }: { view: DemoView }): JSX.Element {
  if (location.pathname === LINK_PATH) return <LinkPage />;
  return location.pathname === '/' ? <Columns view={view} /> : <CopyPage view={view} />;
}

/** A hidden tab disconnects, because a browser allows only six connections to one host. Returns the unsubscriber. */
function subscribeToView(onView: (view: DemoView) => void, onConnection: (state: Connection) => void): () => void {
  let events: EventSource | undefined;
  function updateConnection(): void {
    events?.close();
    if (document.hidden) return;
    events = new EventSource('/events');
    events.addEventListener('open', () => onConnection('Live'));
    events.addEventListener('error', () => onConnection('Demo stopped'));
    events.addEventListener('message', ({ data }) => onView(JSON.parse(data)));
  }
  document.addEventListener('visibilitychange', updateConnection);
  updateConnection();
  return () => {
    document.removeEventListener('visibilitychange', updateConnection);
    events?.close();
  };
}

render(<App />, document.body);
