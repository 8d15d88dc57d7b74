import { statSync } from 'node:fs';
import { type Clock, DAY, getErrorMessage, lazy, readSmallTextFile, UserError } from '@tgmirror/base';
import type { ChatSelector } from './chat-selector.ts';
import { type ConfigSource, getFileVersion } from './config-source.ts';
import {
  BOT_TOKEN_KEY,
  type ConfigFingerprint,
  compareFingerprints,
  LIVE_KEYS,
  mergeFingerprints,
} from './fingerprint.ts';
import type { Config, FileConfig } from './schema.ts';

/** A route to one account that the file has and the running configuration lacks. */
export interface AddedRoute {
  from: ChatSelector;
  account: string;
  /** When the file first had it. */
  addedAt: number;
}

/** The configuration file as it is now. */
type FileState = { config: FileConfig } | { error: string; text: string; invalidSince: number };

/** A route never starts longer than this before its reload. Telegram keeps an update for as long. */
const MAX_ROUTE_BACKDATE_MS = DAY;

const toRouteKey = (from: ChatSelector, account: string): string => `${from}/${account}`;

/**
 * A process's configuration, and how its file has changed since. A reload replaces the live keys on the one `config`
 * object, so every holder of that object must read them at each use.
 */
export class LiveConfig {
  readonly config: Config;
  readonly #clock: Clock;
  readonly #listeners = new Set<() => void>();
  readonly #reloadListeners = new Set<() => void>();
  #getFingerprint: () => ConfigFingerprint;
  #fileState?: FileState;
  #fileVersions: ConfigSource['fileVersions'];
  #addedRoutes = new Map<string, AddedRoute>();

  constructor(config: Config, clock: Clock) {
    this.config = config;
    this.#clock = clock;
    this.#getFingerprint = lazy(() => this.getSource().getFingerprint());
    this.#fileVersions = config.source?.fileVersions ?? new Map();
  }

  /** Throws if the configuration has no file. */
  getSource(): ConfigSource<Config> {
    if (this.config.source) return this.config.source;
    throw new UserError('config', 'This tgmirror runs without a configuration file. Create one with `tgmirror init`.');
  }

  /** The fingerprint of what this process runs. */
  getFingerprint(): ConfigFingerprint {
    return this.#getFingerprint();
  }

  /** The fingerprint of the file as it is now, or why that is invalid. */
  getFileFingerprint(): ConfigFingerprint | { error: string } {
    const state = this.#inspectFile();
    return 'error' in state ? { error: state.error } : state.config.source.getFingerprint();
  }

  /** Whether a process that runs `other` would change by reloading what this one runs. */
  hasLiveChanges(other: ConfigFingerprint): boolean {
    const { changedKeys, restartKeys } = compareFingerprints(other, this.getFingerprint());
    return changedKeys.length > restartKeys.length;
  }

  /** Parses the files only if one has changed since the last call. */
  #inspectFile(): FileState {
    const source = this.getSource();
    const isUnchanged = this.#fileVersions.entries().every(([path, version]) => getFileVersion(path) === version);
    if (isUnchanged) return this.#fileState ?? { config: { ...this.config, source } };
    return this.#readFile();
  }

  /** Reads the files, whether or not they have changed. Throws a `config` error if they are invalid. */
  loadFile(): FileConfig {
    const state = this.#readFile();
    if ('error' in state) throw new UserError('config', state.error);
    return state.config;
  }

  /** When the configuration file was last written or replaced, on this process's clock. */
  getFileChangeTime(): number {
    const changedAt = statSync(this.getSource().file, { throwIfNoEntry: false })?.ctimeMs ?? Date.now();
    return this.#clock.now() - Math.ceil(Math.min(Math.max(Date.now() - changedAt, 0), MAX_ROUTE_BACKDATE_MS));
  }

  /** Whether the next reload may add a route from the chat that has one of `selectors`. */
  isRouteExpected(selectors: ChatSelector[]): boolean {
    if (!this.config.source) return false;
    const state = this.#inspectFile();
    if ('error' in state && selectors.some((selector) => state.text.includes(String(selector)))) return true;
    return this.#addedRoutes.values().some(({ from }) => selectors.includes(from));
  }

  /** Calls `listener` after each `apply`. Returns a function that removes it. */
  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Calls `listener` after this process has stored a reload request, which other processes find by polling. */
  onReloadRequest(listener: () => void): void {
    this.#reloadListeners.add(listener);
  }

  notifyReloadRequest(): void {
    for (const listener of this.#reloadListeners) listener();
  }

  /** The routes that the file had and the running configuration lacked, until `clearAddedRoutes`. */
  listAddedRoutes(): AddedRoute[] {
    return [...this.#addedRoutes.values()].map((route) => ({
      ...route,
      addedAt: this.getRouteStartTime(route.from, route.account),
    }));
  }

  clearAddedRoutes(): void {
    this.#addedRoutes = new Map();
  }

  /** For a route that the store lacks: when the file first had it. */
  getRouteStartTime(from: ChatSelector, account: string): number {
    const addedAt = this.#addedRoutes.get(toRouteKey(from, account))?.addedAt ?? this.getFileChangeTime();
    return Math.max(addedAt, this.#clock.now() - MAX_ROUTE_BACKDATE_MS);
  }

  /** Replaces the live keys with those of `next`, which is the last result of `loadFile`. Returns its undo function. */
  apply(next: FileConfig): () => void {
    const running = this.getFingerprint();
    const difference = compareFingerprints(running, next.source.getFingerprint());
    const merged = mergeFingerprints(running, next.source.getFingerprint());
    const previous = { ...this.config };
    const { token } = difference.restartKeys.includes(BOT_TOKEN_KEY) ? previous.telegram : next.telegram;
    this.#replaceLiveKeys({ ...next, telegram: { ...previous.telegram, token } }, merged);
    return () => this.#replaceLiveKeys(previous, running);
  }

  #replaceLiveKeys(config: Config, fingerprint: ConfigFingerprint): void {
    this.#getFingerprint = () => fingerprint;
    Object.assign(
      this.config,
      Object.fromEntries([...LIVE_KEYS, 'telegram' as const].map((key) => [key, config[key]])),
    );
    for (const listener of this.#listeners) listener();
  }

  #readFile(): FileState {
    const source = this.getSource();
    this.#fileVersions = new Map(this.#fileVersions.keys().map((path) => [path, getFileVersion(path)]));
    try {
      const config = source.load();
      this.#fileVersions = config.source.fileVersions;
      this.#recordAddedRoutes(config);
      this.#fileState = { config };
    } catch (error) {
      const previous = this.#fileState;
      const invalidSince = previous && 'error' in previous ? previous.invalidSince : this.getFileChangeTime();
      this.#fileState = { error: getErrorMessage(error), text: readLowerCaseText(source.file), invalidSince };
    }
    return this.#fileState;
  }

  #recordAddedRoutes(next: Config): void {
    const previous = this.#fileState;
    const changedAt = this.getFileChangeTime();
    const runningKeys = new Set(this.config.routes.flatMap(({ from, to }) => to.map((name) => toRouteKey(from, name))));
    const addedRoutes = new Map<string, AddedRoute>();
    for (const { from, to } of next.routes) {
      // A typing error in the edit that added the route does not delay its start.
      const wasInInvalidFile = previous && 'error' in previous && previous.text.includes(String(from));
      for (const account of to) {
        const key = toRouteKey(from, account);
        const addedAt = wasInInvalidFile ? previous.invalidSince : changedAt;
        if (!runningKeys.has(key)) addedRoutes.set(key, this.#addedRoutes.get(key) ?? { from, account, addedAt });
      }
    }
    this.#addedRoutes = addedRoutes;
  }
}

function readLowerCaseText(file: string): string {
  try {
    return readSmallTextFile(file).toLowerCase();
  } catch {
    return '';
  }
}
