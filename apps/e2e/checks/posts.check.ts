import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openMirror } from '../test/support/mirror.ts';
import { createTestEnvironment } from '../test/support/test-environment.ts';

const samples = JSON.parse(readFileSync(new URL('../../../../shared/samples/posts.json', import.meta.url), 'utf8'));

const getTexts = (preview) => preview.parts.map(({ text }) => text);
const getText = (preview) => getTexts(preview).join('\n');
const expectEach = (previews, pattern) => {
  for (const preview of previews) expect(getText(preview)).toMatch(pattern);
};
const expectInert = ({ all, sky, bird }, { text }) => {
  for (const preview of all) expect(getText(preview).replaceAll('\u200b', '')).toBe(text);
  expect([sky.parts[0].links, bird.cost_usd]).toEqual([[], 0.015]);
};

/** The assertions for each sample's previews, by its name. */
const ASSERTIONS = {
  'block-quote': ({ all }) => expectEach(all, /\n“The ferry.*\.”\nWe/),
  'forward-from-hidden-user': ({ all }) => expectEach(all, /^Forwarded from another chat\n\nI quit/),
  'forward-from-private-channel': ({ all }) => expectEach(all, /^Forwarded from another chat\n\nWe are/),
  'reply-to-another-channel': ({ all, toot, bird }) => {
    expectEach(all, /^In reply to Bay Times/);
    expectEach([toot], /t\.me\/bay_times\/5/);
    expect(bird.cost_usd).toBe(0.015);
  },
  'omitted-video': ({ all }) => expectEach(all, /Video on Telegram/),
  'omitted-file': ({ all }) => expectEach(all, /File timetable\.pdf on Telegram/),
  'masked-spoiler': ({ sky, bird }) => expectEach([sky, bird], /\[spoiler\]\.\n\nSpoiler on Telegram/),
  'custom-emoji-letters': ({ all }) => {
    for (const preview of all) expect(preview.media_omissions).toMatchObject([{ what: 'custom emoji' }]);
  },
  'signature-links': async ({ toot, bird }, _message, previewWith) => {
    expectEach([toot, bird], /Site \| Donate \| Chat\n\nSite: https/);
    const replaced = await previewWith({ replace: [{ find: 'Site | Donate | Chat', with: '' }] });
    expect(replaced.bird).toMatchObject({ parts: [{ text: 'Calm sea today.' }], cost_usd: 0.015 });
  },
  'link-in-every-part': ({ bird }) => expect(bird.cost_usd).toBe(0.215),
  'invisible-link': ({ all }) => expectEach(all, /^The new lighthouse opens today\.\n\n\S*example\.org\/pics\/\S+$/),
  'label-split-from-url': ({ bird }) =>
    expect(getTexts(bird).at(-1)).toMatch(/the full statement of the harbour board \(https/),
  'url-ends-in-punctuation': ({ toot, bird }) => expectEach([toot, bird], /Ferry_Co%2E\).*isAfloat%28%29\)/),
  'code-becomes-link': expectInert,
  'masked-email': expectInert,
  'unmarked-handle': expectInert,
  'hashtag-after-punctuation': ({ toot }) => expect(getText(toot).match(/\s#/g)).toHaveLength(3),
  'space-before-cjk-punctuation': ({ all }) => expectEach(all, /\S，/),
  'closing-quote-starts-part': ({ all }) => {
    for (const text of all.flatMap(getTexts)) expect(text).toMatch(/^他.*”$/);
  },
  'lead-in-ends-part': ({ sky, bird }) => expectEach([sky, bird], /instead\.\nThe harbour master said:\n\nThe ferry/),
  'hashtags-alone': ({ sky, bird }) => expectEach([sky, bird], /instead\.\n\n#ferry #harbour\nThe ferry/),
  'invisible-only': ({ all }) => expect(all.flatMap(getTexts)).toEqual([]),
  'round-video': ({ sky }) => expect(sky.parts).toMatchObject([{ media: [{ kind: 'video' }] }]),
  'preview-of-video-over-20-mb': ({ all }) => {
    for (const { parts } of all) expect(parts).toMatchObject([{ media: [{ kind: 'image', file: 'uthumb' }] }]);
  },
};

async function previewMessage(message, style = {}) {
  const environment = await createTestEnvironment();
  for (const account of Object.values(environment.config.accounts)) Object.assign(account, style);
  const { call } = await openMirror(environment);
  const all = await call('preview', { updates: [{ ...message, date: Math.floor(Date.now() / 1000) }] });
  return { all, ...Object.fromEntries(all.map((preview) => [preview.account, preview])) };
}

test.each(samples.filter(({ name }) => !name.startsWith('search-')))('$name: $expected', async ({ name, update }) => {
  const message = update.channel_post;
  await ASSERTIONS[name](await previewMessage(message), message, (style) => previewMessage(message, style));
});

test('search-arabic-vowel-marks: a word without vowel marks finds it', async () => {
  const { call } = await openMirror(await createTestEnvironment());
  await call('ingest', { updates: samples.map(({ update }) => update) });
  expect(await call('messages.search', { query: 'السفينة' })).toMatchObject([{ message_id: 125 }]);
});
