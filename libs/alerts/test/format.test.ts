import { expect, test } from 'vitest';
import { formatAlertDigest, joinWithinMessageLimit } from '../src/format.ts';

test('a digest groups alerts by code, whatever their headlines, and lists problems before recoveries', () => {
  const digest = formatAlertDigest([
    { state: null, code: 'disk-recovered', headline: 'Recovered', detail: '' },
    { state: 'failed', code: 'post-failed:x', headline: 'Failed', detail: 'first' },
    { state: 'failed', code: 'post-failed:x', headline: 'Reworded', detail: 'second' },
    { state: 'failed', code: 'post-failed:bluesky', headline: 'Failed', detail: 'third' },
  ]);
  expect(digest.split('\n\n')).toEqual(['⚠️ Failed (2)\n• first\n• second', '⚠️ Failed\nthird', '✅ Recovered']);
});

test("paragraphs beyond Telegram's message limit are omitted and counted", () => {
  const text = joinWithinMessageLimit(Array(10).fill('a'.repeat(1000)));
  expect(text.length).toBeLessThanOrEqual(4096);
  expect(text.split('\n\n').at(-1)).toMatch(/^7 more/);
});
