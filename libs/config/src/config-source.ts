import { statSync } from 'node:fs';
import type { ConfigFingerprint } from './fingerprint.ts';

/** The contents of a configuration file, and of the .env beside it. */
export interface ConfigTexts {
  config: string;
  env: string;
}

/** Offsets into a text. `end` is excluded. */
export interface TextRange {
  start: number;
  end: number;
}

/** The files that a configuration was read from. */
export interface ConfigSource<Config = unknown> {
  file: string;
  envFile: string;
  /** By path, the version of every file that was read, from just before it was. */
  fileVersions: ReadonlyMap<string, string>;
  /** The file's value with no reference substituted. Do not change it. */
  getWritten(): unknown;
  /** Where the file's normalized text has the top-level `key`, if those lines can be parsed alone. */
  findSection(key: string): TextRange | undefined;
  getFingerprint(): ConfigFingerprint;
  /** Whether the process's environment has the variable `name`, so that a value in .env has no effect. */
  isOverridden(name: string): boolean;
  /** Reads and validates the files again, or `texts` in their place. Throws a `config` error if they are invalid. */
  load(texts?: ConfigTexts): Config & { source: ConfigSource<Config> };
}

/** A value that changes whenever the file at `path` is written, replaced or removed. */
export function getFileVersion(path: string): string {
  try {
    const { ino, size, ctimeNs } = statSync(path, { bigint: true });
    return `${ino}/${size}/${ctimeNs}`;
  } catch {
    return 'unavailable';
  }
}
