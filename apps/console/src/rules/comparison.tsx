import type { NetworkComparison, Rendering } from '@tgmirror/operations';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Part } from '../posts/part.tsx';
import { EmptyState } from '../ui/banner.tsx';
import { formatCount, formatDollars } from '../ui/format.ts';
import { Section } from '../ui/section.tsx';
import { Time } from '../ui/text.tsx';

interface ComparisonProps {
  networks: NetworkComparison[] | undefined;
  /** The draft is invalid, so `networks` is for an earlier one. */
  isStale: boolean;
}

/** The channel's recent posts on one network at a time, those that the draft changes first. */
export function Comparison({ networks = [], isStale }: ComparisonProps): VNode {
  const [selectedAccount, setSelectedAccount] = useState<string>();
  const network = networks.find(({ account }) => account === selectedAccount) ?? networks[0];
  const posts = network?.posts.toSorted((a, b) => Number(b.is_changed) - Number(a.is_changed)) ?? [];
  const tabs = (
    <div class="tabs">
      {networks.map(({ account, label, color }) => (
        <button
          key={account}
          type="button"
          class="network small"
          style={{ '--network': color }}
          aria-pressed={account === network?.account}
          onClick={() => setSelectedAccount(account)}
        >
          {label}
        </button>
      ))}
    </div>
  );
  return (
    <Section id="comparison" title="Before and after" controls={tabs}>
      {network && posts.length === 0 && (
        <EmptyState title="No posts yet">
          The channel's recent posts appear here, as each network would get them.
        </EmptyState>
      )}
      {posts.length > 0 && (
        <div class={isStale ? 'card comparison stale-preview' : 'card comparison'}>
          <div class="comparison-summary" role="status">
            <p>
              Your changes affect <strong>{posts.filter(({ is_changed }) => is_changed).length}</strong> of the last{' '}
              {formatCount(posts.length, 'post')}.
            </p>
            {networks.map(
              ({ account, label, cost_usd }) => cost_usd && <Cost key={account} label={label} {...cost_usd} />,
            )}
            {network?.has_transforms && <p class="muted">The route's transforms are not applied here.</p>}
          </div>
          <ol>
            {posts.map(({ ref, posted_at, is_changed, before, after }) => (
              <li key={ref} class="compared-post">
                <p class="muted">
                  <Time iso={posted_at} />
                  {!is_changed && ' · unchanged'}
                </p>
                {is_changed && <Side title="Before" rendering={before} />}
                <Side title={is_changed ? 'After' : undefined} rendering={after} />
              </li>
            ))}
          </ol>
        </div>
      )}
    </Section>
  );
}

function Cost({ label, before, after }: { label: string; before: number; after: number }): VNode {
  return (
    <p class="cost">
      Their cost on {label}: <strong>{formatDollars(before)}</strong>
      {after !== before && (
        <>
          {' → '}
          <strong>{formatDollars(after)}</strong>{' '}
          <span class="chip" data-tone={after < before ? 'success' : 'warning'}>
            {formatDollars(Math.abs(after - before))} {after < before ? 'less' : 'more'}
          </span>
        </>
      )}
    </p>
  );
}

function Side({ title, rendering: { parts, reason } }: { title: string | undefined; rendering: Rendering }): VNode {
  return (
    <div class="side" data-side={title?.toLowerCase()}>
      {title && <h3>{title}</h3>}
      {parts.length === 0 && <p class="muted">Not published. {reason}</p>}
      <ol class="thread full-text">
        {parts.map((part, index) => (
          <li key={index}>
            <Part part={part} />
          </li>
        ))}
      </ol>
    </div>
  );
}
