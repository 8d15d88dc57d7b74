import { getErrorMessage, SECOND } from '@tgmirror/base';
import type { Runtime } from '@tgmirror/runtime';
import type { Command } from 'commander';
import { printNotice } from './output.ts';
import { getStopSignal } from './signals.ts';
import { formatCount } from './terminal/format.ts';
import { ProgressBar } from './terminal/progress-bar.ts';

export function addNoPublishOption(command: Command): Command {
  return command.option('--no-publish', 'Do not publish waiting posts, even if no tgmirror process is running');
}

/** Any running process counts, even a daemon without roles: its remote workers are not listed here. */
const shouldPublishInline = (runtime: Runtime, command: Command): boolean =>
  command.opts().publish && runtime.monitoring.listRunningProcesses().length === 0;

/**
 * Publishes the waiting posts, unless a running process will. Publishing errors are printed, not thrown: the command
 * has already succeeded, and a failure exit code would invite the caller to repeat it.
 */
export async function publishPending(
  runtime: Runtime,
  command: Command,
  { waitForBackfill = false } = {},
): Promise<void> {
  if (!shouldPublishInline(runtime, command)) return;
  if (waitForBackfill) {
    printNotice('No tgmirror process is running, so this command publishes. After Ctrl-C, `tgmirror run` continues.');
  }
  const total = runtime.monitoring.getStatus().accounts.reduce((sum, row) => sum + row.publications.waiting, 0);
  const progress = new ProgressBar('Publishing');
  const statusCounts = new Map<string, number>();
  const notices: string[] = [];
  let finishedCount = 0;
  try {
    await runtime.catchUp({
      signal: getStopSignal(),
      waitForBackfill,
      onSessionEnd({ account, publications }) {
        for (const { ref, status, reason } of publications.filter(({ status }) => status !== 'waiting')) {
          statusCounts.set(status, (statusCounts.get(status) ?? 0) + 1);
          if (reason && status !== 'retracted') notices.push(`${ref} is ${status} on ${account}. ${reason}`);
          finishedCount += 1;
        }
        progress.update(finishedCount / Math.max(total, finishedCount, 1), formatCount(finishedCount, 'publication'));
      },
    });
  } catch (error) {
    notices.push(`Publishing stopped: ${getErrorMessage(error)}`);
  }
  progress.end();
  if (finishedCount > 0)
    printNotice(`Publications: ${[...statusCounts].map(([status, count]) => `${count} ${status}`).join(', ')}.`);
  printNotice([...notices, ...describePendingPosts(runtime)].join('\n'));
}

/** Publishes waiting posts once a second until `task` ends. For long tasks, such as reading a pipe that stays open. */
export async function withBackgroundPublishing<T>(runtime: Runtime, command: Command, task: Promise<T>): Promise<T> {
  const controller = new AbortController();
  const { signal } = controller;
  const publishing = (async () => {
    for (await runtime.clock.sleep(SECOND, signal); !signal.aborted; await runtime.clock.sleep(SECOND, signal)) {
      if (shouldPublishInline(runtime, command)) await runtime.catchUp({ signal });
    }
  })().catch((error) => printNotice(`Publishing stopped: ${getErrorMessage(error)}`));
  await using cleanup = new AsyncDisposableStack();
  cleanup.defer(() => publishing);
  cleanup.defer(() => controller.abort());
  return await task;
}

function describePendingPosts(runtime: Runtime): string[] {
  return runtime.monitoring
    .getStatus()
    .accounts.filter(({ publications }) => publications.waiting > 0)
    .map(({ account, publications, reason }) => {
      const explanation = reason ?? '`tgmirror publications list --status waiting` shows the reasons.';
      return `${account}: ${formatCount(publications.waiting, 'post')} left for \`tgmirror run\`. ${explanation}`;
    });
}
