import { accessSync, constants, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { getErrorMessage } from '@tgmirror/base';
import { openJobQueue } from '@tgmirror/queue';
import type { DiagnosticsDeps } from './deps.ts';
import { getDiskUsage } from './disk.ts';
import { createOkFinding, createProblemFinding, type Finding } from './finding.ts';

/** Writes and removes a file, because permissions do not reveal a full disk or a read-only mount. */
export function checkDataDirectory({ config }: Pick<DiagnosticsDeps, 'config'>): Finding {
  const check = 'data folder';
  const directory = config.data_dir;
  try {
    writeProbeFile(findExistingAncestor(directory));
    for (const name of existsSync(directory) ? readdirSync(directory) : []) {
      if (/^(tgmirror\.db|media$)/.test(name)) accessSync(join(directory, name), constants.R_OK | constants.W_OK);
    }
  } catch (error) {
    const fix =
      'Make the user who runs tgmirror the owner of the directory and its files, free disk space, or change data_dir.';
    return createProblemFinding(check, `${directory} cannot be written (${getErrorMessage(error)}).`, fix);
  }
  const disk = getDiskUsage({ config });
  if (!disk?.low) return createOkFinding(check, `${directory} can be written.`);
  return createProblemFinding(
    check,
    `Only ${disk.free_mb} MB are free, so no media is stored.`,
    `Free disk space in ${directory}.`,
  );
}

const findExistingAncestor = (path: string): string => (existsSync(path) ? path : findExistingAncestor(dirname(path)));

function writeProbeFile(directory: string): void {
  const probeDirectory = mkdtempSync(join(directory, '.doctor-'));
  try {
    writeFileSync(join(probeDirectory, 'probe'), 'probe', { flush: true });
  } finally {
    rmSync(probeDirectory, { recursive: true, force: true });
  }
}

export async function checkRedis({ config, log }: DiagnosticsDeps): Promise<Finding> {
  const check = 'redis';
  if (!config.redis_url) return createOkFinding(check, 'No redis_url is set, so tgmirror runs its own queue.');
  const queue = await openJobQueue({ config, log: log.child({}, { level: 'silent' }), startPrivate: false });
  try {
    if (!(await queue.isHealthy())) {
      const fix =
        'Start Redis, or correct the URL and password in redis_url. Remove redis_url to use the built-in queue.';
      return createProblemFinding(check, `${queue.description} does not respond, or rejects writes.`, fix);
    }
    const policy = await queue.getEvictionPolicy();
    if (policy === undefined || policy === 'noeviction')
      return createOkFinding(check, `${queue.description} responds.`);
    return createProblemFinding(
      check,
      `${queue.description} has the eviction policy ${policy}, so it may discard jobs when its memory is full.`,
      'Put `maxmemory-policy noeviction` in its configuration, and restart it.',
    );
  } finally {
    await queue.close();
  }
}
