import type { ComponentChildren, TargetedMouseEvent, VNode } from 'preact';
import { Store, useStore } from './store.ts';

type Parameters = Record<string, string | number | undefined>;

const currentUrl = new Store(new URL(location.href));

function readLocation(): void {
  currentUrl.value = new URL(location.href);
}

addEventListener('popstate', readLocation);

export const useUrl = (): URL => useStore(currentUrl);

/** Omits the parameters that are undefined or empty. */
export function formatUrl(path: string, parameters: Parameters): string {
  const entries = Object.entries(parameters).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return entries.length > 0 ? `${path}?${new URLSearchParams(entries)}` : path;
}

/** The current URL with `parameters` changed. */
export function formatCurrentUrl(parameters: Parameters): string {
  return formatUrl(location.pathname, { ...Object.fromEntries(new URLSearchParams(location.search)), ...parameters });
}

/** Changes the URL's parameters without adding a history entry. */
export function setParameters(parameters: Parameters): void {
  history.replaceState(null, '', formatCurrentUrl(parameters));
  readLocation();
}

export function navigateTo(url: string): void {
  history.pushState(null, '', url);
  readLocation();
  scrollTo(0, 0);
}

interface LinkProps {
  href: string;
  class?: string;
  'aria-current'?: 'page' | undefined;
  children: ComponentChildren;
}

/** A link to another screen, which does not reload the page. */
export function Link(props: LinkProps): VNode {
  function handleClick(event: TargetedMouseEvent<HTMLAnchorElement>): void {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigateTo(props.href);
  }
  return <a {...props} href={props.href} onClick={handleClick} />;
}
