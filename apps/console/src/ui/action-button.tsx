import type { TargetedMouseEvent, VNode } from 'preact';
import { toRequestError } from '../shell/http.ts';
import { showToast } from './toast.tsx';
import { useBusy } from './use-busy.ts';

/** Either opens a dialog and returns nothing, or resolves to a message that is shown as a toast. */
// biome-ignore lint/suspicious/noConfusingVoidType: a function that returns void is not one that returns undefined
export type Action = () => Promise<string> | void;

interface ActionButtonProps {
  label: string;
  action: Action;
  class?: string;
  'aria-label'?: string;
}

/** Runs `action` once for a double click. Uses aria-disabled meanwhile, since `disabled` drops the focus. */
export function ActionButton({ label, action, ...props }: ActionButtonProps): VNode {
  const [isBusy, runTask] = useBusy();

  async function runAction(): Promise<void> {
    const message = await action()?.catch((error: unknown) => toRequestError(error).message);
    if (message) showToast(message);
  }
  const handleClick = ({ detail }: TargetedMouseEvent<HTMLButtonElement>) => detail < 2 && runTask(runAction);
  return (
    <button {...props} type="button" aria-disabled={isBusy} onClick={handleClick}>
      {label}
    </button>
  );
}
