import type { PostView, PublicationView } from '@tgmirror/operations';
import type { ComponentChildren, VNode } from 'preact';
import { formatUrl, Link, useUrl } from '../shell/router.tsx';
import { ActionButton } from '../ui/action-button.tsx';
import { openDialog } from '../ui/dialog.tsx';
import { formatCount } from '../ui/format.ts';
import { StatusChip } from '../ui/status-chip.tsx';
import { ExternalLink, PostText, Time } from '../ui/text.tsx';
import { ExplanationList, PossibleDeletion } from './explanations.tsx';
import { RetractDialog } from './post-dialogs.tsx';
import { Thumbnail } from './thumbnail.tsx';

export function PostItem({ post }: { post: PostView }): VNode {
  const account = useUrl().searchParams.get('account') ?? undefined;
  return (
    <li class="post" tabIndex={-1}>
      <PostOrigin post={post}>
        <Link href={formatUrl(`/posts/${post.ref}`, { account })}>Details</Link>
      </PostOrigin>
      {post.is_erased ? <ErasedNote /> : <PostText runs={post.excerpt} />}
      {post.thumbnail && <Thumbnail src={post.thumbnail} />}
      <div class="publications">
        {post.copies.map((copy) => (
          <CopyChip key={copy.account} copy={copy} />
        ))}
        {post.other_copy_count > 0 && <span class="muted">and {post.other_copy_count.toLocaleString()} more</span>}
      </div>
      <PossibleDeletion post={post} />
      <ExplanationList post={post} />
    </li>
  );
}

export const ErasedNote = (): VNode => <p class="muted">The text is no longer stored.</p>;

/** The post's chat, time and media, followed by `children` and the button that retracts it. */
export function PostOrigin({ post, children }: { post: PostView; children?: ComponentChildren }): VNode {
  return (
    <header class="origin muted">
      <p>
        <ExternalLink url={post.url} title="Open in Telegram">
          <bdi>{post.chat}</bdi> · <Time iso={post.posted_at} />
        </ExternalLink>
        {post.media.length > 0 && ` · ${describeMedia(post.media)}`}
      </p>
      {children}
      {post.retractable && <ActionButton label="Retract" action={() => openDialog(<RetractDialog post={post} />)} />}
    </header>
  );
}

function describeMedia([first = '', ...others]: string[]): string {
  if (others.length === 0) return first;
  return formatCount(others.length + 1, others.every((name) => name === first) ? first : 'attachment');
}

export function CopyChip({ copy: { label, status, urls } }: { copy: PublicationView }): VNode {
  const title = `Open the ${urls.length > 1 ? `thread of ${urls.length}` : 'post'} on ${label}`;
  return (
    <ExternalLink url={urls[0]} class="publication" title={title}>
      <StatusChip status={status}>
        {label}
        <span class={status === 'published' ? 'visually-hidden' : 'status-label'}> {status}</span>
      </StatusChip>
    </ExternalLink>
  );
}
