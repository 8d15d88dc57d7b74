import type { Message } from '@tgmirror/telegram';

/** When one state of a message, or of its reactions, was created. */
export interface VersionInput {
  /** The edit date, or else the message date, in Unix seconds. */
  date: number;
  isEdit: boolean;
  updateId?: number;
}

const padNumber = (value: number, width: number): string => String(value).padStart(width, '0');

export const toVersionInput = (message: Message, isEdit = false, updateId?: number): VersionInput => ({
  date: message.edit_date ?? message.date,
  isEdit: isEdit || message.edit_date !== undefined,
  updateId,
});

/**
 * Versions are ordered by date, then original before edit, then update id, then arrival. The update id only breaks
 * ties, because it can restart lower. Without `updateId`, the result follows a `storedVersion` of the same date.
 */
export function formatLiveVersion({ date, isEdit, updateId }: VersionInput, storedVersion = ''): string {
  const prefix = `live.${padNumber(date, 10)}.${Number(isEdit)}.`;
  const [lastId = '0', lastSequence = '0'] = storedVersion.startsWith(prefix)
    ? storedVersion.slice(prefix.length).split('.')
    : [];
  const [id, sequence] = updateId === undefined ? [Number(lastId), Number(lastSequence) + 1] : [updateId, 0];
  return `${prefix}${padNumber(id, 10)}.${padNumber(sequence, 4)}`;
}

/** Older than every live version, because an export loses ids and formatting. */
export const formatImportedVersion = ({ date, isEdit }: VersionInput): string =>
  `export.${padNumber(date, 10)}.${Number(isEdit)}`;

export const isImportedVersion = (version: string): boolean => version.startsWith('export.');

/** Negative if version `a` is older than `b`, positive if it is newer, and 0 if they are equal. */
export const compareVersions = (a: string, b: string): number => Number(a > b) - Number(a < b);

/** Compares two states of one message, as `compareVersions` does. Two edits in the same second are equal. */
export const compareMessageVersions = (a: Message, b: Message): number =>
  compareVersions(formatLiveVersion(toVersionInput(a)), formatLiveVersion(toVersionInput(b)));
