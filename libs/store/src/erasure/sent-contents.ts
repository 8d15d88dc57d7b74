import { type SQL, sql } from 'drizzle-orm';

/** A `remote_state` column without the keys of `RemoteState` that can quote the post. Its digests and ids remain. */
export const withoutSentContents: SQL = sql`json_remove(remote_state, '$.contents', '$.history', '$.unconfirmedCreates',
  '$.transformed', '$.replacement.backup', '$.replacement.create')`;

/** A `late_write` column whose draft is empty. Reconciling it needs only its ids and its fingerprint. */
export const withoutDraftContent: SQL = sql`json_remove(
  json_replace(late_write, '$.attempt.write.draft.part', json('{"text":"","facets":[],"media":[]}'),
    '$.attempt.write.draft.uploads', json('[]')),
  '$.attempt.write.draft.card', '$.attempt.write.draft.backup', '$.attempt.write.draft.replacedVersion')`;
