import type { FakeAccount, FakeServer, Operation, Sandbox, TimelinePost } from '@tgmirror/sandbox';

/** Returns the bytes of each attachment, grouped by post. */
export const getMediaBytes = (account: FakeAccount) =>
  account.getTimeline().map((post) => post.media.map((item) => item.bytes));

/** Returns `create`, `edit` or `delete` for each write that the account has applied, oldest first. */
export const getWriteTypes = (account: FakeAccount) => account.history.map((entry) => entry.type);

/** Returns the words of a thread, without part counters. */
export const extractWords = (posts: TimelinePost[]): string =>
  posts.flatMap((post) => post.text.match(/[a-z]\w*/gi) ?? []).join(' ');

export const listRequests = (server: FakeServer, operation: Operation) =>
  server.requests.filter((request) => request.operation === operation);

/** Returns every request to the three networks that is not part of a login. */
export const listNetworkRequests = ({ bluesky, mastodon, x }: Sandbox) =>
  [bluesky, mastodon, x]
    .flatMap((server) => server.requests)
    .filter(({ operation }) => operation !== 'login' && operation !== 'info');
