import { SECOND } from '@tgmirror/base';

const BAR_WIDTH = 24;
const REDRAW_INTERVAL_MS = 100;
const LOG_INTERVAL_MS = 5 * SECOND;
const CLEAR_LINE = '\r\x1b[K';

/** Reports progress on standard error: a bar on a terminal, otherwise one line every `LOG_INTERVAL_MS`. */
export class ProgressBar {
  readonly #label: string;
  readonly #isTerminal = process.stderr.isTTY;
  #nextRenderAt = this.#isTerminal ? 0 : performance.now() + LOG_INTERVAL_MS;

  constructor(label: string) {
    this.#label = label;
  }

  /** `fraction` ranges from 0 to 1, and is undefined if the total is unknown. */
  update(fraction: number | undefined, detail: string): void {
    if (performance.now() < this.#nextRenderAt) return;
    this.#nextRenderAt = performance.now() + (this.#isTerminal ? REDRAW_INTERVAL_MS : LOG_INTERVAL_MS);
    const line = [this.#label, ...(fraction === undefined ? [] : this.#formatBar(Math.min(fraction, 1))), detail].join(
      ' ',
    );
    const terminalWidth = process.stderr.columns || Infinity;
    process.stderr.write(this.#isTerminal ? CLEAR_LINE + line.slice(0, terminalWidth - 1) : `${line}\n`);
  }

  end(): void {
    if (this.#isTerminal) process.stderr.write(CLEAR_LINE);
  }

  #formatBar(fraction: number): string[] {
    const percent = `${Math.floor(fraction * 100)}%`;
    return this.#isTerminal
      ? ['█'.repeat(Math.round(fraction * BAR_WIDTH)).padEnd(BAR_WIDTH, '░'), percent]
      : [percent];
  }
}
