import type { Overview } from '@tgmirror/operations';
import type { VNode } from 'preact';
import { StatusChip } from '../ui/status-chip.tsx';
import { Link, useUrl } from './router.tsx';

const SCREENS = [
  ['/', 'Overview'],
  ['/posts', 'Posts'],
  ['/rules', 'Rules'],
  ['/accounts', 'Accounts'],
] as const;

const isHealthy = ({ attention, notices, accounts }: Overview): boolean =>
  attention.count === 0 && notices.length === 0 && accounts.every(({ health }) => health === 'active');

export function Header({ overview }: { overview: Overview | undefined }): VNode {
  const currentPath = `/${useUrl().pathname.split('/')[1]}`;
  return (
    <header class="page-header">
      <h1 class="brand">
        <img src="/assets/icon.svg" alt="" />
        tgmirror
      </h1>
      <nav aria-label="Screens">
        {SCREENS.map(([path, label]) => (
          <Link key={path} href={path} aria-current={path === currentPath ? 'page' : undefined}>
            {label}
          </Link>
        ))}
      </nav>
      <p id="summary">
        {overview &&
          (isHealthy(overview) ? (
            <StatusChip status="active">All healthy</StatusChip>
          ) : (
            <StatusChip status="held">Needs attention</StatusChip>
          ))}
      </p>
      <a href="/admin/queues">Queues</a>
      <form method="post" action="/logout">
        <button type="submit">Log out</button>
      </form>
    </header>
  );
}
