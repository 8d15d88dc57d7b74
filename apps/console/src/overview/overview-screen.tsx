import type { Overview } from '@tgmirror/operations';
import type { VNode } from 'preact';
import { AccountItem } from '../accounts/account-item.tsx';
import { PostsSection } from '../posts/posts-section.tsx';
import { Link } from '../shell/router.tsx';
import { EmptyState } from '../ui/banner.tsx';
import { Section } from '../ui/section.tsx';
import { ActivityChart } from './activity-chart.tsx';
import { NeedsYou } from './needs-you.tsx';

export function OverviewScreen({ overview }: { overview: Overview | undefined }): VNode {
  return (
    <main class="overview">
      <NeedsYou attention={overview?.attention} />
      <div class="sidebar">
        <Section id="accounts" title="Accounts">
          {overview && <AccountSummary {...overview} />}
        </Section>
        <Section id="activity" title="Last 14 days">
          <ActivityChart />
        </Section>
      </div>
      <PostsSection title="Recent posts" />
    </main>
  );
}

function AccountSummary({ accounts, account_count, now }: Overview): VNode {
  if (account_count === 0) {
    return (
      <EmptyState title="No accounts yet">
        <Link href="/accounts">Add an account</Link>
      </EmptyState>
    );
  }
  return (
    <>
      <ul class="card">
        {accounts.map((account) => (
          <AccountItem key={account.account} account={account} now={now} />
        ))}
      </ul>
      {account_count > accounts.length && (
        <p class="more">
          <Link href="/accounts">All {account_count.toLocaleString()} accounts</Link>
        </p>
      )}
    </>
  );
}
