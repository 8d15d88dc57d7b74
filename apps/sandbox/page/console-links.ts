import { getLinkPath } from '../src/demo/view.ts';

/* Runs in the demo's console and Bull Board, and points each link to another host at the demo page. */

const LOOPBACK_HOSTNAMES = ['127.0.0.1', 'localhost'];

function rewriteLinks(): void {
  for (const link of document.querySelectorAll('a')) {
    const isRemote = link.protocol.startsWith('http') && !LOOPBACK_HOSTNAMES.includes(link.hostname);
    if (isRemote) link.href = getLinkPath(link.href);
  }
}

new MutationObserver(rewriteLinks).observe(document, { subtree: true, childList: true, attributeFilter: ['href'] });
rewriteLinks();
