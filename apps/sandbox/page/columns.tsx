import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ChannelPostView, DemoView } from '../src/demo/view.ts';
import { ChannelPost } from './channel-post.tsx';
import { Composer } from './composer.tsx';
import { filterPosts, useSearch } from './filter.ts';
import { getAccentStyle, Timeline } from './timeline.tsx';

/** Below this width, the page shows one feed at a time. demo.css has the same query. */
const NARROW_SCREEN_QUERY = '(max-width: 64rem)';

/** The main screen: the composer, the channel, and a timeline for each account. */
export function Columns({ view }: { view: DemoView }): JSX.Element {
  const { channel, timelines } = view;
  const [search, navigate] = useSearch();
  const [editedPost, setEditedPost] = useState<ChannelPostView>();
  const [timelineIndex, setTimelineIndex] = useState(0);
  const [isChannelSelected, setChannelSelected] = useState(search !== '');
  const posts = filterPosts(channel.posts, search);
  const postIds = search ? new Set(posts.map(({ id }) => id)) : undefined;
  const sample = search.startsWith('?post=') ? posts[0]?.sample : undefined;

  /** On a narrow screen, puts the copy of a new post, or of the post `changedId`, directly under the composer. */
  function showResult(changedId?: string): void {
    if (!changedId) navigate('');
    else if (matchMedia(NARROW_SCREEN_QUERY).matches) navigate(`?post=${changedId}`);
    setChannelSelected(false);
  }

  function selectTimeline(index: number): void {
    setTimelineIndex(index);
    setChannelSelected(false);
  }

  const renderFilter = (label: string, filterSearch: string): JSX.Element => (
    <button key={label} type="button" aria-pressed={search === filterSearch} onClick={() => navigate(filterSearch)}>
      {label}
    </button>
  );

  return (
    <>
      <nav id="samples" aria-label="Samples">
        {renderFilter('All posts', '')}
        {channel.posts.map((post) => post.sample && renderFilter(post.sample.title, `?post=${post.id}`))}
      </nav>
      {sample && <p id="sample-description">{sample.description}</p>}
      <main class="columns">
        <section id="channel" class={isChannelSelected ? '' : 'unselected'} aria-label="Telegram">
          <h2>
            Telegram <small>{channel.name}</small>
          </h2>
          <Composer editedPost={editedPost} onStopEditing={() => setEditedPost(undefined)} onSubmitted={showResult} />
          <nav id="tabs" aria-label="Network to show">
            <button type="button" aria-pressed={isChannelSelected} onClick={() => setChannelSelected(true)}>
              Telegram
            </button>
            {timelines.map((timeline, index) => (
              <button
                key={timeline.name}
                type="button"
                style={getAccentStyle(timeline)}
                aria-pressed={!isChannelSelected && index === timelineIndex}
                onClick={() => selectTimeline(index)}
              >
                {timeline.label}
              </button>
            ))}
          </nav>
          <ol class="feed" data-empty="No post to show.">
            {posts.toReversed().map((post) => (
              <ChannelPost key={post.id} post={post} timelines={timelines} onEdit={() => setEditedPost(post)} />
            ))}
          </ol>
        </section>
        {timelines.map((timeline, index) => (
          <Timeline
            key={timeline.name}
            timeline={timeline}
            entries={timeline.entries.filter(({ channelPostId = '' }) => postIds?.has(channelPostId) ?? true)}
            isSelected={!isChannelSelected && index === timelineIndex}
          />
        ))}
      </main>
    </>
  );
}
