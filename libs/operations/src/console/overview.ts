import { toIsoTime } from '@tgmirror/base';
import type { OperationContext } from '../context.ts';
import { getFleetStatus } from '../status.ts';
import { toAccountViews } from './account-view.ts';
import { getAttention } from './attention.ts';
import { listNotices } from './notices.ts';
import { replaceChatIds } from './reasons.ts';
import type { Overview } from './schemas.ts';
import { createViewContext } from './view-context.ts';

const MAX_ACCOUNT_COUNT = 6;
const MAX_NOTICE_COUNT = 5;

export function getOverview(context: OperationContext): Overview {
  const now = context.clock.now();
  const status = getFleetStatus(context);
  const accounts = toAccountViews(context, status.accounts);
  const notices = listNotices(status, now, context.config.providers);
  const omittedCount = notices.length - MAX_NOTICE_COUNT;
  if (omittedCount > 1) {
    const summary = { title: `${omittedCount} more notices`, text: '`tgmirror status` lists them all.' };
    notices.splice(MAX_NOTICE_COUNT, omittedCount, summary);
  }
  return {
    now: toIsoTime(now),
    notices: notices.map((notice) => ({ ...notice, text: replaceChatIds(context, notice.text) })),
    accounts: accounts.slice(0, MAX_ACCOUNT_COUNT),
    account_count: accounts.length,
    attention: getAttention(createViewContext(context), accounts),
  };
}
