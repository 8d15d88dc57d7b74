import { render } from 'preact';
import { App } from './app.tsx';
import { ignoreMisdirectedClicks } from './shell/click-guard.ts';
import { keepFocusInPage } from './shell/focus.ts';

// With a session, the login page does not see a link's token, so it would stay in the address bar.
if (location.hash.startsWith('#token=')) history.replaceState(null, '', location.pathname + location.search);
ignoreMisdirectedClicks();
keepFocusInPage();
document.body.replaceChildren();
render(<App />, document.body);
