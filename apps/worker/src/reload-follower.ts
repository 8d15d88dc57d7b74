import { getErrorMessage, type Logger } from '@tgmirror/base';
import { compareFingerprints, type LiveConfig } from '@tgmirror/config';
import type { ConfigurationReport, ExchangeReport } from '@tgmirror/publish-store';

export interface ReloadFollowerDeps {
  liveConfig: LiveConfig;
  log: Logger;
  /** Identifies this process in leases. */
  owner: string;
  /** The path of the configuration file, or null on a remote worker. */
  file: string | null;
  intervalMs: number;
  exchangeReport: ExchangeReport;
  /** Applies this process's file. */
  applyFile(): Promise<void>;
}

/** Reports what this process runs, and applies its file after each reload request. It needs no Redis. */
export class ReloadFollower {
  readonly #deps: ReloadFollowerDeps;
  #generation: number;
  #reloadError: string | null = null;
  #timer?: NodeJS.Timeout;
  #activeExchange?: Promise<void>;
  #activeReload?: Promise<void>;

  private constructor(deps: ReloadFollowerDeps, generation: number) {
    this.#deps = deps;
    this.#generation = generation;
  }

  /** `generation` is that of the loaded configuration. Default: the current one. */
  static async start(deps: ReloadFollowerDeps, generation?: number): Promise<ReloadFollower> {
    const follower = new ReloadFollower(deps, generation ?? 0);
    const currentGeneration = await deps.exchangeReport(follower.#createReport());
    follower.#generation = generation ?? currentGeneration;
    follower.#timer = setInterval(follower.#startExchange, deps.intervalMs);
    deps.liveConfig.onReloadRequest(follower.#startExchange);
    return follower;
  }

  /** Has every process reload, unless this one's file is invalid. Logs its errors, and never rejects. */
  async requestReload(): Promise<void> {
    try {
      this.#deps.liveConfig.loadFile();
      await this.#deps.exchangeReport(this.#createReport(), 'reload');
      this.#startExchange();
    } catch (error) {
      this.#logFailure(getErrorMessage(error));
    }
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    this.#timer = undefined;
    await this.#activeExchange;
    await this.#activeReload;
    // A report that cannot be removed expires.
    await Promise.allSettled([this.#deps.exchangeReport(this.#createReport(), 'stop')]);
  }

  /** The reports continue during a reload, which may wait for a slow request. */
  readonly #startExchange = (): void => {
    if (!this.#timer) return;
    this.#activeExchange ??= this.#deps
      .exchangeReport(this.#createReport())
      .then((generation) => {
        if (generation !== this.#generation && this.#timer) this.#activeReload ??= this.#reload(generation);
      })
      // The sweep and the publishers report a store that is unavailable.
      .catch((error) => this.#deps.log.debug({ reason: getErrorMessage(error) }, 'configuration report failed'))
      .finally(() => {
        this.#activeExchange = undefined;
      });
  };

  async #reload(generation: number): Promise<void> {
    const { applyFile, log } = this.#deps;
    this.#reloadError = await applyFile().then(() => null, getErrorMessage);
    this.#generation = generation;
    this.#activeReload = undefined;
    const { running, current } = this.#createReport();
    const restartKeys = 'error' in current ? [] : compareFingerprints(running, current).restartKeys;
    if (this.#reloadError) this.#logFailure(this.#reloadError);
    else log.info('configuration reloaded');
    if (restartKeys.length > 0) log.warn({ keys: restartKeys }, `restart to apply ${restartKeys.join(', ')}`);
    this.#startExchange();
  }

  #logFailure(reason: string): void {
    this.#deps.log.error({ reason }, 'reload failed');
  }

  #createReport(): ConfigurationReport {
    const { liveConfig, owner, file } = this.#deps;
    return {
      name: owner,
      file,
      generation: this.#generation,
      reloadError: this.#reloadError,
      running: liveConfig.getFingerprint(),
      current: liveConfig.getFileFingerprint(),
    };
  }
}
