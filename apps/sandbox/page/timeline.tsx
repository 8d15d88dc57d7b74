import type { JSX } from 'preact';
import type { NetworkStyle, PublicationView, TimelineEntry, TimelineView } from '../src/demo/view.ts';
import { formatTime, Post } from './post.tsx';

const ISO_TIME_PATTERN = /\d{4}-\d\d-\d\dT[\d:.]+Z/g;

export const getAccentStyle = ({ color }: NetworkStyle): Record<string, string> => ({
  '--accent': `light-dark(${color.light}, ${color.dark})`,
});

interface Props {
  timeline: TimelineView;
  entries: TimelineEntry[];
  /** Whether a narrow screen shows it. */
  isSelected: boolean;
}

export function Timeline({ timeline, entries, isSelected }: Props): JSX.Element {
  return (
    <section class={isSelected ? '' : 'unselected'} style={getAccentStyle(timeline)} aria-label={timeline.label}>
      <h2>
        {timeline.label} <small>@{timeline.name}</small>
      </h2>
      <ol class="feed" data-empty="Mirrored posts appear here.">
        {entries.toReversed().map(({ key, posts, publication }) => (
          <li key={key} class={posts.length > 0 ? '' : 'absent'}>
            {publication && <PublicationNote publication={publication} />}
            {posts.map((post, index) => (
              <Post key={post.id} post={post}>
                {posts.length > 1 && <span>{`${index + 1} of ${posts.length}`}</span>}
              </Post>
            ))}
          </li>
        ))}
      </ol>
    </section>
  );
}

/** tgmirror's reason why the post, its edit or its media is not on the network. Readers do not see it. */
function PublicationNote({ publication }: { publication: PublicationView }): JSX.Element | null {
  const { status, reason, retry_at: retryAt, media_omissions: omissions } = publication;
  if (status === 'published' && !reason && omissions.length === 0) return null;
  const sentences = [
    reason?.replace(/\w$/, '$&.'),
    retryAt && !reason?.includes(retryAt) && `Next attempt at ${retryAt}.`,
    ...omissions.map((omission) => `Omitted ${omission.what}: ${omission.reason}`),
  ];
  const text = sentences.filter(Boolean).join(' ').replace(ISO_TIME_PATTERN, formatTime);
  return (
    <p class="note" data-status={status}>
      <strong>{status}</strong>{' '}
      {text.split('`').map((part, index) => (index % 2 ? <code key={part}>{part}</code> : part))}
    </p>
  );
}
