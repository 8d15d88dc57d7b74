import { computeDigest } from '@tgmirror/base';
import { isMapping } from './config-issue.ts';

/** Digests of a configuration file's keys. They do not depend on the environment, so any process can compare them. */
export interface ConfigFingerprint {
  botId: string | null;
  /** By key, such as `routes` or `http.port`. */
  digests: Record<string, string>;
}

export interface ConfigDifference {
  changedKeys: string[];
  /** The `changedKeys` that a reload does not apply. */
  restartKeys: string[];
}

/** The keys that a reload replaces as a whole. */
export const LIVE_KEYS = ['accounts', 'routes', 'events'] as const;

/** A reload applies it if it is a token of the same bot. */
export const BOT_TOKEN_KEY = 'telegram.token';

const isLiveKey = (key: string): boolean => LIVE_KEYS.some((liveKey) => liveKey === key);

/** `written` is the file's value with no reference substituted, and `substituted` with those to .env and to files. */
export function computeFingerprint(written: unknown, substituted: unknown, botToken?: string): ConfigFingerprint {
  const substitutedValues = new Map(listSettings(substituted));
  const digests = listSettings(written).map(([key, value]) => [
    key,
    computeDigest([value, substitutedValues.get(key) ?? null]),
  ]);
  return { botId: botToken?.split(':')[0] ?? null, digests: Object.fromEntries(digests) };
}

function listSettings(value: unknown): [key: string, value: unknown][] {
  return Object.entries(isMapping(value) ? value : {})
    .flatMap(([key, section]): [string, unknown][] =>
      isMapping(section) && !isLiveKey(key)
        ? Object.entries(section).map(([subkey, setting]) => [`${key}.${subkey}`, setting])
        : [[key, section]],
    )
    .filter(([, setting]) => setting !== null);
}

export function compareFingerprints(running: ConfigFingerprint, file: ConfigFingerprint): ConfigDifference {
  const keys = Object.keys({ ...running.digests, ...file.digests });
  const changedKeys = keys.filter((key) => running.digests[key] !== file.digests[key]).sort();
  const needsRestart = (key: string): boolean =>
    key === BOT_TOKEN_KEY ? running.botId !== file.botId : !isLiveKey(key);
  return { changedKeys, restartKeys: changedKeys.filter(needsRestart) };
}

/** The fingerprint of a process that ran `running`, after it has reloaded `file`. */
export function mergeFingerprints(running: ConfigFingerprint, file: ConfigFingerprint): ConfigFingerprint {
  const { restartKeys } = compareFingerprints(running, file);
  const digests = [
    ...Object.entries(file.digests).filter(([key]) => !restartKeys.includes(key)),
    ...Object.entries(running.digests).filter(([key]) => restartKeys.includes(key)),
  ];
  return { botId: running.botId, digests: Object.fromEntries(digests) };
}
