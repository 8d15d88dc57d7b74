import { DAY } from '@tgmirror/base';
import { expect, test } from 'vitest';
import { computeDesiredState, EMPTY_REMOTE_STATE, getNextStep } from '../src/index.ts';
import {
  createDesiredState,
  createPost,
  createRemoteState,
  createSentPart,
  createStyle,
  NOW,
  REPLAY,
  RESEND,
} from './fixtures.ts';

const FORMAT = { provider: 'mastodon', fits: () => true, links: 'inline', maxImages: 4, maxAltLength: 100, media: {} };
const PHOTO = { kind: 'image', name: 'photo', file: { key: 'photo' } };
const VOICE_NOTE = { kind: 'unsupported', name: 'voice note', reason: 'voice notes are not mirrored' };
const PUBLISHED = createRemoteState({ complete: { fingerprint: 'old', parts: 1 } });
const UNAVAILABLE = { unavailable: { photo: 'too large' } };

function computeWithDefaults({ intent = 'publish', post, style, remoteState = EMPTY_REMOTE_STATE }) {
  return computeDesiredState(
    { intent, revision: 2, post: createPost(post), style: createStyle(style) },
    remoteState,
    FORMAT,
    NOW,
  );
}

test.each([
  { name: 'a new post', expected: { offset: 0, replace: false, parts: [{ part: { text: 'text' } }] } },
  { name: 'a retraction', intent: 'retract', remoteState: PUBLISHED, expected: { parts: [] } },
  { name: 'a replace command', intent: 'replace', remoteState: PUBLISHED, expected: { replace: true } },
  { name: 'edits: replace', style: { edits: 'replace' }, remoteState: PUBLISHED, expected: { replace: true } },
  { name: 'edits: reply', style: { edits: 'reply' }, remoteState: PUBLISHED, expected: { offset: 1, parts: [{}] } },
  {
    name: 'edits: ignore',
    style: { edits: 'ignore' },
    remoteState: PUBLISHED,
    expected: { status: 'outdated', cause: 'edits-ignored' },
  },
  {
    name: 'a new post without required media',
    post: { items: [VOICE_NOTE] },
    style: { media_required: true },
    expected: { status: 'failed', cause: 'media-required' },
  },
  {
    name: 'an edit without required media',
    post: { items: [VOICE_NOTE] },
    style: { media_required: true },
    remoteState: PUBLISHED,
    expected: { status: 'outdated', cause: 'media-required' },
  },
  { name: 'an empty new post', post: { body: [] }, expected: { status: 'skipped', cause: 'empty' } },
  { name: 'an edit that empties the post', post: { body: [] }, remoteState: PUBLISHED, expected: { parts: [] } },
  {
    name: 'a new post whose only file is unavailable',
    post: { body: [], items: [PHOTO] },
    remoteState: { ...EMPTY_REMOTE_STATE, ...UNAVAILABLE },
    expected: { status: 'failed', cause: 'media-unavailable' },
  },
  {
    name: 'an edit whose only file is unavailable',
    post: { body: [], items: [PHOTO] },
    remoteState: { ...PUBLISHED, ...UNAVAILABLE },
    expected: { status: 'outdated', cause: 'empty' },
  },
])('computeDesiredState: $name', ({ expected, ...input }) => {
  expect(computeWithDefaults(input)).toMatchObject(expected);
});

test('an unchanged post needs no correction', () => {
  const remoteState = createRemoteState({ complete: { fingerprint: computeWithDefaults({}).fingerprint, parts: 1 } });
  expect(computeWithDefaults({ style: { edits: 'reply' }, remoteState })).toMatchObject({ offset: 1, parts: [] });
});

const TWO_PARTS = { parts: [createSentPart(), createSentPart()] };

test.each([
  { name: 'creates a missing part', desired: ['old', 'new'], expected: { op: 'create', index: 1 } },
  { name: 'edits a changed part', expected: { op: 'edit', index: 0 } },
  { name: 'deletes an extra part', desired: ['old'], remote: TWO_PARTS, expected: { op: 'delete', index: 1 } },
  { name: 'replaces from the last part', replace: true, remote: TWO_PARTS, expected: { op: 'delete', index: 1 } },
  { name: 'finishes when all parts match', desired: ['old'], expected: { op: 'finish', isOutdated: false } },
  {
    name: 're-creates a recent part',
    capabilities: REPLAY,
    expected: { op: 'delete', desired: { fingerprint: 'new' } },
  },
  {
    name: 'edits within the edit window',
    capabilities: REPLAY,
    remote: { parts: [createSentPart({ editableUntil: NOW + 1 })] },
    expected: { op: 'edit' },
  },
  {
    name: 'creates a part that was deleted for re-creation',
    capabilities: REPLAY,
    remote: { parts: [createSentPart({ gone: true })] },
    expected: { op: 'create', index: 0 },
  },
  {
    name: 'leaves a thread that is too old to re-create',
    desired: ['new', 'new'],
    capabilities: REPLAY,
    remote: { postedAt: NOW - DAY },
    expected: { op: 'finish', isOutdated: true },
  },
])('getNextStep $name', ({ desired, replace = false, remote, capabilities = RESEND, expected }) => {
  const step = getNextStep(createDesiredState(desired, { replace }), createRemoteState(remote), capabilities, NOW);
  expect(step).toMatchObject(expected);
});
