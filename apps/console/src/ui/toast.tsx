import type { VNode } from 'preact';
import { Store, useStore } from '../shell/store.ts';
import { Message } from './text.tsx';

const TOAST_DURATION_MS = 6000;

const currentMessage = new Store('');
let timer: number | undefined;

export function showToast(message: string): void {
  clearTimeout(timer);
  currentMessage.value = message;
  timer = window.setTimeout(() => {
    currentMessage.value = '';
  }, TOAST_DURATION_MS);
}

export function ToastHost(): VNode {
  const message = useStore(currentMessage);
  return (
    <div id="toast" role="status">
      {message && (
        <p>
          <Message text={message} />
        </p>
      )}
    </div>
  );
}
