import { join } from 'node:path';
import { systemClock } from '@tgmirror/base';
import type { Config } from '@tgmirror/config';
import { restoreDatabase } from '@tgmirror/planning';

export const getDatabasePath = (config: Config): string => join(config.data_dir, 'tgmirror.db');

/** Replaces the configuration's database with the backup `file`. No process may have the database open. */
export function restoreBackup(config: Config, file: string): ReturnType<typeof restoreDatabase> {
  return restoreDatabase(file, getDatabasePath(config), systemClock);
}
