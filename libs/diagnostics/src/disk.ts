import { existsSync, statfsSync } from 'node:fs';
import type { Config } from '@tgmirror/config';

/** The free space on the data directory's file system, or null if the directory does not exist. */
export function getDiskUsage({ config }: { config: Config }): { free_mb: number; low: boolean } | null {
  if (!existsSync(config.data_dir)) return null;
  const { bavail, bsize } = statfsSync(config.data_dir);
  const freeMb = Math.floor((bavail * bsize) / 2 ** 20);
  return { free_mb: freeMb, low: freeMb < config.media.min_free_mb };
}
