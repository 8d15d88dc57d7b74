import { type ComponentChildren, Fragment, type TargetedSubmitEvent, type VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { toRequestError } from '../shell/http.ts';
import { Store, useStore } from '../shell/store.ts';
import { Message } from './text.tsx';
import { showToast } from './toast.tsx';
import { useBusy } from './use-busy.ts';

const currentDialog = new Store<{ id: number; content: VNode } | undefined>(undefined);
let lastDialogId = 0;

/** Shows `content`, which renders a `Dialog`, in place of the open one. */
export function openDialog(content: VNode): void {
  currentDialog.value = { id: ++lastDialogId, content };
}

export function DialogHost(): VNode | null {
  const dialog = useStore(currentDialog);
  return dialog ? <Fragment key={dialog.id}>{dialog.content}</Fragment> : null;
}

interface DialogProps {
  title: string;
  confirmLabel: string;
  isDestructive?: boolean;
  /** Resolves to a toast message. If it rejects, the dialog shows the error and keeps the entered values. */
  onConfirm(fields: FormData): Promise<string>;
  children: ComponentChildren;
}

export function Dialog({ title, confirmLabel, isDestructive, onConfirm, children }: DialogProps): VNode {
  const element = useRef<HTMLDialogElement>(null);
  const [id] = useState(lastDialogId);
  const [errorMessage, setErrorMessage] = useState('');
  const [isBusy, runTask] = useBusy();
  useLayoutEffect(() => element.current?.showModal(), []);

  function handleSubmit(event: TargetedSubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const fields = new FormData(event.currentTarget);
    void runTask(async () => {
      setErrorMessage('');
      try {
        showToast(await onConfirm(fields));
        element.current?.close();
      } catch (error) {
        (element.current?.open ? setErrorMessage : showToast)(toRequestError(error).message);
      }
    });
  }

  function handleClose(): void {
    if (currentDialog.value?.id === id) currentDialog.value = undefined;
  }
  return (
    <dialog ref={element} class="card" aria-labelledby="dialog-title" onClose={handleClose}>
      <form onSubmit={handleSubmit}>
        <h2 id="dialog-title">{title}</h2>
        {children}
        <p class="error-message" role="alert">
          {errorMessage && <Message text={errorMessage} />}
        </p>
        <footer>
          <button type="button" autofocus={isDestructive} onClick={() => element.current?.close()}>
            Cancel
          </button>
          <button type="submit" class={isDestructive ? 'primary danger' : 'primary'} aria-disabled={isBusy}>
            {confirmLabel}
          </button>
        </footer>
      </form>
    </dialog>
  );
}
