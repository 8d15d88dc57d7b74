import { mapSuccess, memoizeSuccess, toSuccess } from 'tgmirror/provider';
import * as z from 'zod';
import { capabilities } from './capabilities.js';
import { createClient } from './client.js';

const MAX_LENGTH = 400;
const UPLOAD_LIFETIME_MS = 3_600_000;

const userSchema = z.object({ name: z.string() });
const idSchema = z.object({ id: z.string() });
const noteSchema = idSchema.extend({
  url: z.string(),
  author: z.string(),
  text: z.string(),
  files: z.array(z.string()),
  created_at: z.number(),
});

/** @type {import('tgmirror/provider').Format} */
const FORMAT = {
  provider: 'noticeboard',
  fits: (text) => [...text].length <= MAX_LENGTH,
  maxLength: MAX_LENGTH,
  weighCharacter: () => 1,
  links: 'inline',
  mentions: 'inert',
  contentWarnings: false,
  linkCards: false,
  ownLinks: true,
  maxImages: 4,
  maxAltLength: 1000,
  media: {
    image: { maxBytes: 5_000_000, mimeTypes: ['image/jpeg', 'image/png'] },
    video: { maxBytes: 0, mimeTypes: [] },
  },
};

/** @param {z.output<typeof noteSchema>} note */
const toRemotePost = ({ id, url }) => ({ id, url });

/** @param {import('tgmirror/provider').Draft} draft */
const toNote = ({ part, uploads, thread }) => ({
  text: part.text,
  files: uploads.map(({ id }) => id),
  reply_to: thread?.parent.id,
});

/** @returns {Promise<import('tgmirror/provider').Failure>} */
const rejectReaction = async () => ({ kind: 'refused', reason: 'Noticeboard has no likes or reposts' });

/** @type {import('tgmirror/provider').ProviderModule<import('./definition.js').Account>['createProvider']} */
export const createProvider = (account, deps) => {
  const sendRequest = createClient(account, deps);
  const getUser = () => sendRequest('read', userSchema, { method: 'GET', url: '/me' });
  const ping = async () => mapSuccess(await getUser(), () => undefined);
  const getIdentity = memoizeSuccess(async () =>
    mapSuccess(await getUser(), ({ name }) => ({ id: `${new URL(account.url).host}/${name}`, handle: name })),
  );
  /** @param {import('tgmirror/provider').HttpRequest} request */
  const writeNote = async (request) =>
    mapSuccess(await sendRequest('write', noteSchema, request), (note) => ({ remotePost: toRemotePost(note) }));

  return {
    capabilities,
    getFormat: async () => toSuccess(FORMAT),
    getIdentity,
    ping,
    checkAccess: ping,
    getCost: () => 0,
    async upload(file, { alt = '' }, sendGuard, { signal } = {}) {
      const url = `/files?${new URLSearchParams({ alt })}`;
      const outcome = await sendRequest('upload', idSchema, { method: 'POST', url, file, sendGuard, signal });
      return mapSuccess(outcome, ({ id }) => ({ id, expiresAt: deps.clock.now() + UPLOAD_LIFETIME_MS }));
    },
    create: (draft, sendGuard) => writeNote({ method: 'POST', url: '/notes', json: toNote(draft), sendGuard }),
    edit: ({ id }, draft, sendGuard) =>
      writeNote({ method: 'PUT', url: `/notes/${id}`, json: toNote(draft), sendGuard }),
    async remove({ id }, sendGuard) {
      const outcome = await writeNote({ method: 'DELETE', url: `/notes/${id}`, sendGuard });
      const isGone = outcome.kind === 'refused' && outcome.cause === 'gone';
      return isGone ? toSuccess(undefined) : mapSuccess(outcome, () => undefined);
    },
    async findMatches(writes, since) {
      const outcome = await sendRequest('read', z.array(noteSchema), { method: 'GET', url: `/notes?since=${since}` });
      const sentNotes = writes.map(({ draft }) => toNote(draft));
      return mapSuccess(outcome, (notes) =>
        notes.flatMap((note) => {
          const matchedIndexes = sentNotes.flatMap(({ text, files }, index) =>
            text === note.text && files.join() === note.files.join() ? index : [],
          );
          const match = { remotePost: toRemotePost(note), createdAt: note.created_at, matchedIndexes };
          return matchedIndexes.length > 0 ? match : [];
        }),
      );
    },
    async locatePost(reference) {
      const id = reference.replace(new URL('/notes/', account.url).href, '');
      if (!/^\d+$/.test(id)) return { kind: 'refused', reason: 'This is not the URL or id of a note on this server' };
      const identity = await getIdentity();
      if (identity.kind !== 'done') return identity;
      return mapSuccess(await sendRequest('read', noteSchema, { method: 'GET', url: `/notes/${id}` }), (note) => {
        const parent = toRemotePost(note);
        return { root: parent, parent, own: note.author === identity.value.handle, text: note.text };
      });
    },
    like: rejectReaction,
    repost: rejectReaction,
  };
};
