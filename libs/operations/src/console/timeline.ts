import { toIsoTime } from '@tgmirror/base';
import type { HistoryEntry } from '@tgmirror/publication';
import type { Publication } from '@tgmirror/store';
import type { TimelineEntry } from './schemas.ts';

const TEXT_BY_OP: Record<HistoryEntry['op'], { success: string; subject: string }> = {
  create: { success: 'Published', subject: 'Publishing' },
  edit: { success: 'Edited', subject: 'The edit' },
  delete: { success: 'Deleted', subject: 'The deletion' },
  upload: { success: 'Uploaded', subject: 'The upload' },
  'read-back': { success: 'Found on the account', subject: 'Looking for it on the account' },
};

const TEXT_BY_FAILURE: Record<Exclude<HistoryEntry['outcome'], 'done'>, string> = {
  refused: 'was rejected',
  'not-sent': 'failed',
  wait: 'was rate-limited',
  operator: 'was rejected, and the account stopped',
  unknown: 'gave no confirmation',
};

/** Oldest first. A publication without a stored history has only the time of its first post. */
export function listTimeline({ createdAt, remoteState }: Publication): TimelineEntry[] {
  const postedAt = remoteState?.postedAt;
  const firstPost: HistoryEntry[] = postedAt ? [{ at: postedAt, op: 'create', index: 0, outcome: 'done' }] : [];
  const history = remoteState?.history ?? firstPost;
  const isThread = history.some(({ index }) => index > 0);
  const requests = history.map(({ at, op, index, outcome, reason, count = 1 }): TimelineEntry => {
    const { success, subject } = TEXT_BY_OP[op];
    const text = outcome === 'done' ? success : `${subject} ${TEXT_BY_FAILURE[outcome]}`;
    return {
      at: toIsoTime(at),
      text: isThread ? `${text} (part ${index + 1})` : text,
      is_failure: outcome !== 'done',
      count,
      detail: reason ?? null,
    };
  });
  return [{ at: toIsoTime(createdAt), text: 'Received', is_failure: false, count: 1, detail: null }, ...requests];
}
