import { accessSync, constants } from 'node:fs';
import { getErrorCode } from '@tgmirror/base';
import { getDiskUsage } from '@tgmirror/diagnostics';
import type { OperationContext } from './context.ts';

/** Why the database cannot be written, or null if no cause is known. Writes nothing. */
export function findStoreProblem(context: OperationContext): string | null {
  const { db } = context.store;
  const failure = db.findWriteFailure();
  if (failure || db.sqlite.memory) return failure?.message ?? null;
  if (getDiskUsage(context)?.free_mb === 0)
    return 'The database cannot be written: less than 1 MB of disk space is free. Free disk space.';
  try {
    accessSync(db.sqlite.name, constants.W_OK);
    return null;
  } catch (error) {
    return `The database cannot be written (${getErrorCode(error)}). Check data_dir's permissions and file system.`;
  }
}
