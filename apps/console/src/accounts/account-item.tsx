import type { AccountView } from '@tgmirror/operations';
import type { ComponentChildren, VNode } from 'preact';
import { applyOperation } from '../shell/operations.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { openDialog } from '../ui/dialog.tsx';
import { formatDollars, formatDuration } from '../ui/format.ts';
import { StatusChip } from '../ui/status-chip.tsx';
import { Message } from '../ui/text.tsx';
import { CredentialDialog, ResumeDialog } from './account-dialogs.tsx';
import { LoginDialog } from './login-dialog.tsx';

const HEALTH_LABELS: Record<AccountView['health'], string> = {
  active: 'Healthy',
  behind: 'Behind',
  paused: 'Paused',
  stopped: 'Stopped',
  rate_limited: 'Rate-limited',
  over_budget: 'Over budget',
  outage: 'Outage',
};

interface AccountItemProps {
  account: AccountView;
  now: string;
  children?: ComponentChildren;
}

export function AccountItem({ account, now, children }: AccountItemProps): VNode {
  const { label, handle, health, reason, retry_at, oldest_waiting_at, last_post_at, daily_budget } = account;
  const statistics = [
    ['Waiting', account.publications.waiting.toLocaleString()],
    ['Lag', oldest_waiting_at ? formatDuration(oldest_waiting_at, now) : 'none'],
    retry_at && !account.paused_by
      ? ['Resumes in', formatDuration(now, retry_at)]
      : ['Last post', last_post_at ? `${formatDuration(last_post_at, now)} ago` : 'none yet'],
  ];
  return (
    <li class="account" tabIndex={-1} data-provider={account.provider} style={{ '--network': account.color }}>
      <h3 class="network">
        {label}
        <small>{handle ?? account.account}</small>
      </h3>
      <StatusChip status={health}>{HEALTH_LABELS[health]}</StatusChip>
      <dl>
        {statistics.map(([term, value]) => (
          <div key={term}>
            <dt>{term}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <PauseButton account={account} />
      {daily_budget !== null && <BudgetMeter spent={account.spent_today ?? 0} budget={daily_budget} />}
      {reason && (
        <p class="muted">
          <Message text={reason} />
        </p>
      )}
      {children}
    </li>
  );
}

function BudgetMeter({ spent, budget }: { spent: number; budget: number }): VNode {
  return (
    <p class="spending muted">
      <span class="meter" style={{ '--fraction': spent < budget ? spent / budget : 1 }} />
      {formatDollars(spent)} of {formatDollars(budget)} spent today
    </p>
  );
}

export function PauseButton({ account }: { account: AccountView }): VNode {
  const isPaused = account.state === 'paused';
  const verb = isPaused ? 'Resume' : 'Pause';

  async function pauseAccount(): Promise<string> {
    await applyOperation('accounts.pause', { account: account.account });
    return `${account.label} is paused. New posts wait until it is resumed.`;
  }
  const action = isPaused ? () => openDialog(<ResumeDialog account={account} />) : pauseAccount;
  return <ActionButton label={verb} aria-label={`${verb} ${account.label}`} action={action} />;
}

export function CredentialButtons({ account }: { account: AccountView }): VNode {
  const { label } = account;
  return (
    <>
      {account.can_log_in && (
        <ActionButton
          label="Log in"
          aria-label={`Log in to ${label}`}
          action={() => openDialog(<LoginDialog account={account.account} label={label} />)}
        />
      )}
      <ActionButton
        label="Replace credential"
        aria-label={`Replace credential of ${label}`}
        action={() => openDialog(<CredentialDialog account={account} />)}
      />
    </>
  );
}
