/**
 * When a render moves the focused element, focuses it again. When one removes it, focuses the heading of its section,
 * or of the new screen, so that the keyboard does not return to the top of the page.
 */
export function keepFocusInPage(): void {
  let focused: { element: HTMLElement; section: Element | null } | undefined;

  addEventListener('pointerdown', ({ target }) => {
    if (target instanceof Element && !target.closest('dialog')) focused = undefined;
  });
  addEventListener('focusin', ({ target }) => {
    if (target instanceof HTMLElement && !target.closest('dialog'))
      focused = { element: target, section: target.closest('section') };
  });
  new MutationObserver(() => {
    if (!focused || document.activeElement !== document.body || document.querySelector('dialog[open]')) return;
    const { element, section } = focused;
    const container = section?.isConnected ? section : document.querySelector('main');
    const target = element.isConnected ? element : container?.querySelector<HTMLElement>('[tabindex="-1"]');
    target?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
