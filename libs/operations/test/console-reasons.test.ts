import { expect, test } from 'vitest';
import { simplifyReason } from '../src/console/reasons.ts';

const context = {
  store: { telegram: { chats: { find: (id) => (id === -1001234567890 ? { title: 'News' } : undefined) } } },
};

test.each([
  ['Mastodon rejected the request (HTTP 422: Text (too long). Really)', 'Mastodon rejected the request.'],
  ['X denied the request (HTTP 403: {"a":1}; request id 7). Check the app', 'X denied the request. Check the app.'],
  ['Bluesky returned InvalidRequest: record/text is too long', 'Bluesky refused the request.'],
  ['Mastodon could not be reached: connect ECONNREFUSED 127.0.0.1:1', 'Mastodon could not be reached.'],
  ['The post is queued behind -1001234567890/42. It waits.', 'The post is queued behind an earlier post. It waits.'],
  ['The bot left -1001234567890 and -1009999999999', 'The bot left News and a chat.'],
  ['It is old. If it is not published yet, `tgmirror backfill` publishes it.', 'It is old.'],
  [
    'The route delays the post until 2027-01-09T16:00:00.000Z.',
    'The route delays the post until 2027-01-09T16:00:00.000Z.',
  ],
])('%s', (reason, expected) => {
  expect(simplifyReason(context, reason)).toBe(expected);
});
