const DOUBLE_CLICK_MS = 500;
const DOUBLE_CLICK_DISTANCE_PX = 8;

/**
 * Cancels the second click of a double click if it lands on another control than the first. The first can remove a row
 * or a dialog, which moves a control that the user has not seen under the pointer.
 */
export function ignoreMisdirectedClicks(): void {
  let previous: { control: Element; event: MouseEvent } | undefined;

  function handleClick(event: MouseEvent): void {
    const control = event.target instanceof Element ? event.target.closest('button, a') : null;
    // A click by keyboard has a `detail` of 0.
    if (!control || event.detail === 0) return;
    if (previous && previous.control !== control && isRepeatedClick(previous.event, event)) {
      event.preventDefault();
      event.stopPropagation();
    } else previous = { control, event };
  }
  addEventListener('click', handleClick, { capture: true });
}

/** A double tap can arrive as two clicks with a `detail` of 1. */
function isRepeatedClick(first: MouseEvent, second: MouseEvent): boolean {
  const distance = Math.hypot(second.clientX - first.clientX, second.clientY - first.clientY);
  return (
    second.detail > 1 || (second.timeStamp - first.timeStamp < DOUBLE_CLICK_MS && distance < DOUBLE_CLICK_DISTANCE_PX)
  );
}
