import { useRef, useState } from 'preact/hooks';

/** Returns whether a task is running, and a function that runs one unless another is. */
export function useBusy(): [isBusy: boolean, runTask: (task: () => Promise<void>) => Promise<void>] {
  const [isBusy, setIsBusy] = useState(false);
  // The state changes only at the next render, which a second click can precede.
  const isRunning = useRef(false);

  async function runTask(task: () => Promise<void>): Promise<void> {
    if (isRunning.current) return;
    isRunning.current = true;
    setIsBusy(true);
    try {
      await task();
    } finally {
      isRunning.current = false;
      setIsBusy(false);
    }
  }
  return [isBusy, runTask];
}
