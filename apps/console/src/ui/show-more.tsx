import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

interface ShowMoreProps {
  /** The number of items in the section's list, which are `li` elements with a negative `tabindex`. */
  count: number;
  hasMore: boolean;
  onClick(): void;
  children?: ComponentChildren;
}

/** Moves the focus to the first added item, so that the keyboard continues where the list ended. */
export function ShowMore({ count, hasMore, onClick, children }: ShowMoreProps): VNode {
  const element = useRef<HTMLParagraphElement>(null);
  const countAtClick = useRef<number | undefined>(undefined);
  useLayoutEffect(() => {
    if (countAtClick.current === undefined || count <= countAtClick.current) return;
    const items = element.current?.closest('section')?.querySelectorAll<HTMLElement>('li[tabindex]');
    items?.[countAtClick.current]?.focus({ preventScroll: true });
    countAtClick.current = undefined;
  }, [count]);

  function handleClick(): void {
    countAtClick.current = count;
    onClick();
  }
  return (
    <p ref={element} class="more">
      {hasMore && (
        <button type="button" onClick={handleClick}>
          Show more
        </button>
      )}
      {hasMore && children}
    </p>
  );
}
