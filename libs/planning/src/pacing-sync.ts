import { SECOND } from '@tgmirror/base';
import type { Config } from '@tgmirror/config';
import { mergeStyles } from '@tgmirror/config';
import { applyEvent, PACING_OPTIONS, type PacingState } from '@tgmirror/publication';
import type { Transaction } from '@tgmirror/store';
import type { PublishJobScheduler } from './publish-job-scheduler.ts';

const PACING_FIELDS = Object.keys(PACING_OPTIONS) as (keyof PacingState)[];

/** Shortens each wait that exceeds every interval now configured for its account, so a lower interval applies at once. */
export function syncPacing(transaction: Transaction, config: Config, scheduler: PublishJobScheduler): void {
  const { social, clock } = transaction;
  const now = clock.now();
  for (const [name, accountConfig] of Object.entries(config.accounts)) {
    const account = social.accounts.findByName(name);
    if (!account || PACING_FIELDS.every((field) => account[field] <= now)) continue;
    const routes = config.routes.filter(({ to }) => to.includes(name));
    const styles = (routes.length > 0 ? routes : [{}]).map((route) => mergeStyles(accountConfig, route));
    for (const field of PACING_FIELDS) {
      const latest = now + Math.ceil(Math.max(...styles.map((style) => style[PACING_OPTIONS[field]])) * SECOND);
      if (account[field] <= latest) continue;
      social.accounts.update(account.id, { [field]: latest });
      for (const waiting of social.publications.listMatching({
        accountId: account.id,
        status: 'waiting',
        cause: 'paced',
      })) {
        social.publications.update(waiting, applyEvent(waiting, 'interval-changed', now));
      }
      scheduler.schedule(transaction, account.id);
    }
  }
}
