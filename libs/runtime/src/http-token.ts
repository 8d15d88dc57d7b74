import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getErrorMessage, registerSecret, stageFile, UserError } from '@tgmirror/base';
import type { Config } from '@tgmirror/config';

/** Returns `http.token`, or else a token that is generated once and stored in the data directory with mode 0600. */
export function loadOrCreateHttpToken(config: Config): string {
  const token = config.http.token ?? loadOrCreateTokenFile(config.data_dir);
  registerSecret(token);
  return token;
}

function loadOrCreateTokenFile(directory: string): string {
  const file = join(directory, 'http-token');
  try {
    if (!existsSync(file)) createTokenFile(directory, file);
    const token = readFileSync(file, 'utf8').trim();
    if (token) return token;
  } catch (error) {
    const advice = 'Run this as the user who owns the data directory, or set http.token.';
    throw new UserError('config', `The HTTP token cannot be stored in ${file} (${getErrorMessage(error)}). ${advice}`);
  }
  throw new UserError('config', `${file} is empty. Remove it, and a new HTTP token is generated.`);
}

/** A hard link is atomic and never overwrites, so concurrent processes all read the same complete token. */
function createTokenFile(directory: string, file: string): void {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  using stagedFile = stageFile(file, `${randomBytes(24).toString('hex')}\n`, 0o600);
  stagedFile.commitIfAbsent();
}
