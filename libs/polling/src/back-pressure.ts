import type { PollingDeps } from './deps.ts';

/** While this is true, no update is accepted from Telegram, which keeps each for 24 hours. */
export function isInboxFull({ store, config }: PollingDeps): boolean {
  return store.telegram.inbox.hasAtLeastWaiting(config.telegram.max_inbox_updates);
}

export function describeFullInbox({ config }: PollingDeps): string {
  return (
    `The inbox is full (telegram.max_inbox_updates is ${config.telegram.max_inbox_updates}), so new updates wait at ` +
    'Telegram, which keeps them for 24 hours. Intake resumes as the inbox drains: check that a worker has the ingest role.'
  );
}
