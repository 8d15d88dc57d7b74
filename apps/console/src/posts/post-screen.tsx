import type { CopyDetail, PostDetail, PostView, TimelineEntry } from '@tgmirror/operations';
import type { VNode } from 'preact';
import { SLOW_REFRESH_INTERVAL_MS, useQuery } from '../shell/polling.ts';
import { setParameters, useUrl } from '../shell/router.tsx';
import { EmptyState } from '../ui/banner.tsx';
import { Select } from '../ui/fields.tsx';
import { formatDollars, formatKey } from '../ui/format.ts';
import { Section } from '../ui/section.tsx';
import { StatusChip } from '../ui/status-chip.tsx';
import { ExternalLink, Message, PostText, Time } from '../ui/text.tsx';
import { Explanation, ExplanationList, hasExplanation, PossibleDeletion } from './explanations.tsx';
import { Part } from './part.tsx';
import { ErasedNote, PostOrigin } from './post-item.tsx';
import { Thumbnail } from './thumbnail.tsx';

export function PostScreen({ postRef }: { postRef: string }): VNode {
  const account = useUrl().searchParams.get('account') ?? undefined;
  const { data, error } = useQuery('post', { ref: postRef, account });
  const hasOtherCopies = account !== undefined || Boolean(data?.post.other_copy_count);
  return (
    <main>
      <Section id="original" title="In Telegram">
        {data && <Original {...data} />}
        {error && !data && (
          <EmptyState title="No post found">
            <Message text={error.message} />
          </EmptyState>
        )}
      </Section>
      {data && (data.copies.length > 0 || hasOtherCopies) && (
        <Section id="copies" title="What readers see" controls={hasOtherCopies && <AccountSelect account={account} />}>
          <div class="copies">
            {data.copies.map((copy) => (
              <Copy key={copy.account} post={data.post} copy={copy} />
            ))}
          </div>
          {data.copies.length === 0 && <EmptyState title="No copy">The post has none on this account.</EmptyState>}
        </Section>
      )}
    </main>
  );
}

function AccountSelect({ account = '' }: { account: string | undefined }): VNode {
  const accounts = useQuery('choices', {}, SLOW_REFRESH_INTERVAL_MS).data?.accounts ?? [];
  return (
    <Select
      label="Account"
      value={account}
      options={[['', 'Any account'], ...accounts.map((option) => [option.account, option.label] as const)]}
      onChange={(value) => setParameters({ account: value })}
    />
  );
}

function Original({ post, text, copies }: PostDetail): VNode {
  return (
    <article class="card post full-text">
      <PostOrigin post={post} />
      {post.is_erased ? <ErasedNote /> : <PostText runs={text} />}
      {post.thumbnail && <Thumbnail src={post.thumbnail} />}
      <PossibleDeletion post={post} />
      {copies.length === 0 && <ExplanationList post={post} />}
    </article>
  );
}

function Copy({ post, copy }: { post: PostView; copy: CopyDetail }): VNode {
  const { label, handle, color, status, parts, timeline, cost_usd } = copy;
  return (
    <article class="card copy" aria-label={label} style={{ '--network': color }}>
      <header>
        <h3 class="network">
          {label}
          <small>{handle ?? copy.account}</small>
        </h3>
        <StatusChip status={status}>{formatKey(status)}</StatusChip>
      </header>
      {hasExplanation(copy) && <Explanation post={post} copy={copy} />}
      {parts.length === 0 && <p class="muted">No copy is known to be public.</p>}
      <ol class="thread full-text">
        {parts.map(({ url, content }, index) => (
          <li key={url}>
            {content ? <Part part={content} /> : <p class="muted">The text of this copy is not stored.</p>}
            <ExternalLink url={url} class="part-link">
              {parts.length > 1 ? `Open part ${index + 1} of ${parts.length}` : `Open on ${label}`}
            </ExternalLink>
          </li>
        ))}
      </ol>
      <footer>
        <ol class="timeline" aria-label="Timeline">
          {timeline.map((entry) => (
            <TimelineItem key={entry.at + entry.text} {...entry} />
          ))}
        </ol>
        {cost_usd !== null && (
          <p class="cost">
            Cost <strong>{formatDollars(cost_usd)}</strong>
          </p>
        )}
      </footer>
    </article>
  );
}

function TimelineItem({ at, text, is_failure, count, detail }: TimelineEntry): VNode {
  return (
    <li data-tone={is_failure ? 'error' : 'none'}>
      <span>{count > 1 ? `${text}, ${count} times` : text}</span>
      <Time iso={at} hasSeconds />
      {detail && (
        <details>
          <summary>Technical details</summary>
          {detail}
        </details>
      )}
    </li>
  );
}
