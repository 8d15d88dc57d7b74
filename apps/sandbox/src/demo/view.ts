/* The state that the server sends to the page. The browser imports this file, so it has no imports. */

/** A piece of a post's text. `href` is a path on the demo's server. */
export interface TextRun {
  text: string;
  href?: string;
}

export interface MediaView {
  src: string;
  alt: string;
  kind: 'image' | 'gif' | 'video';
}

/** A post as its readers see it. */
export interface PostView {
  id: string;
  href: string;
  runs: TextRun[];
  time: string;
  isEdited: boolean;
  media: MediaView[];
  warning?: string | undefined;
}

/** The feature that a sample post demonstrates. */
export interface SampleNote {
  title: string;
  description: string;
}

export interface ChannelPostView extends PostView {
  isDeleted: boolean;
  sample: SampleNote | undefined;
}

/** The fields of tgmirror's publication rows that the page uses. */
export interface PublicationView {
  ref: string;
  account: string;
  status: string;
  reason: string | null;
  urls: string[];
  retry_at: string | null;
  media_omissions: { what: string; reason: string }[];
}

/** One channel post on one account. A thread that no publication accounts for has only `posts`. */
export interface TimelineEntry {
  key: string;
  channelPostId?: string;
  publication?: PublicationView | undefined;
  posts: PostView[];
}

export interface NetworkStyle {
  label: string;
  color: { light: string; dark: string };
}

export interface TimelineView extends NetworkStyle {
  provider: string;
  name: string;
  /** Oldest first. */
  entries: TimelineEntry[];
}

export interface DemoView {
  channel: { name: string; posts: ChannelPostView[] };
  timelines: TimelineView[];
  consoleUrl: string | undefined;
}

/** The path of the page that a link to a real site opens instead. Its query has `url`. */
export const LINK_PATH = '/link';

export const getLinkPath = (url: string): string => `${LINK_PATH}?url=${encodeURIComponent(url)}`;

/** A post's id and each of its URLs end in the same segment. */
export const getPostKey = (idOrUrl: string): string => idOrUrl.slice(idOrUrl.lastIndexOf('/') + 1);

/** The path at which the demo serves a copy. */
export const getCopyPath = (provider: string, idOrUrl: string): string => `/copies/${provider}/${getPostKey(idOrUrl)}`;

export const getPostText = ({ runs }: PostView): string => runs.map(({ text }) => text).join('');

/** Returns undefined if the copy at `path` is deleted, or never existed. */
export function findCopy(view: DemoView, path: string): { timeline: TimelineView; entry: TimelineEntry } | undefined {
  return view.timelines
    .flatMap((timeline) => timeline.entries.map((entry) => ({ timeline, entry })))
    .find(({ entry }) => entry.posts.some(({ href }) => href === path));
}
