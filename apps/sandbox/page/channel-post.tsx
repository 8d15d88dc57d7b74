import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ChannelPostView, TimelineView } from '../src/demo/view.ts';
import { sendRequest } from './api.ts';
import { Post } from './post.tsx';

interface Props {
  post: ChannelPostView;
  timelines: TimelineView[];
  onEdit(): void;
}

/** A post of the channel, with its buttons and the networks on which its current version is not published. */
export function ChannelPost({ post, timelines, onEdit }: Props): JSX.Element {
  const [error, setError] = useState<string>();
  const statuses = timelines.flatMap(({ label, entries }) => {
    const status = entries.find(({ channelPostId }) => channelPostId === post.id)?.publication?.status;
    return status ? [{ label, status }] : [];
  });
  const labelsByStatus = Map.groupBy(statuses, ({ status }) => status);
  const hasPublicCopy = labelsByStatus.has('published') || labelsByStatus.has('outdated');
  labelsByStatus.delete('published');

  /** The second click of a double click may have been aimed at a button that has since moved. */
  async function deletePost({ detail: clickCount }: MouseEvent): Promise<void> {
    if (clickCount < 2) setError(await sendRequest('DELETE', `/posts/${post.id}`));
  }

  return (
    <li class={post.isDeleted ? 'deleted' : ''}>
      <Post post={post}>
        {post.isDeleted ? (
          <span class="edited">deleted</span>
        ) : (
          <span class="post-actions">
            <button type="button" onClick={onEdit}>
              Edit
            </button>
            <button type="button" onClick={deletePost}>
              Delete
            </button>
          </span>
        )}
      </Post>
      {post.isDeleted && hasPublicCopy && (
        <p class="note">The copies are retracted when two probes have missed the post: in about 15 s for a new one.</p>
      )}
      {[...labelsByStatus].map(([status, group]) => (
        <p key={status} class="note" data-status={status}>
          <strong>{status}</strong> on {new Intl.ListFormat('en').format(group.map(({ label }) => label))}
        </p>
      ))}
      {error && (
        <p class="note error" role="alert">
          {error}
        </p>
      )}
    </li>
  );
}
