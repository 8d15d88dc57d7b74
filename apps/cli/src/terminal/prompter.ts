import { createInterface, type Interface } from 'node:readline';
import { Writable } from 'node:stream';
import { registerSecret, toPrintableLine, UserError } from '@tgmirror/base';
import type { CheckResult } from '@tgmirror/diagnostics';
import type { SetupPrompter, ValuePrompt } from '@tgmirror/provider-sdk';
import { STATUS_SYMBOLS } from './format.ts';

/**
 * Writes prompts to standard error and reads one line per prompt from a terminal or a pipe. Input is echoed only while
 * a non-secret prompt is active, so a secret that is pasted before its prompt is never displayed.
 */
export class Prompter implements SetupPrompter {
  readonly #readline: Interface;
  readonly #isTerminal = Boolean(process.stdin.isTTY);
  readonly #bufferedLines: string[] = [];
  readonly #endOfInput = new AbortController();
  readonly #endOfInputError: Error;
  #isEchoing = false;
  #hasEnded = false;
  #onChange?: () => void;

  /** A prompt throws `endOfInputError` if standard input ends before it is answered. */
  constructor(endOfInputError: Error = new UserError('invalid', 'Standard input ended before a prompt was answered.')) {
    this.#endOfInputError = endOfInputError;
    const output = new Writable({
      write: (chunk, _encoding, done) => {
        if (this.#isEchoing) process.stderr.write(chunk);
        done();
      },
    });
    Object.defineProperty(output, 'columns', { get: () => process.stderr.columns });
    this.#readline = createInterface({ input: process.stdin, output, terminal: this.#isTerminal, historySize: 0 })
      .on('line', (line) => {
        this.#isEchoing = false;
        this.#bufferedLines.push(line.trim());
        this.#notifyChange();
      })
      .on('SIGINT', () => this.#handleInterrupt())
      .on('SIGCONT', () => this.#readline.resume())
      .on('close', () => {
        this.#hasEnded = true;
        this.#notifyChange();
      });
  }

  /** Aborts with `endOfInputError` once the input has ended and no buffered line remains. */
  get signal(): AbortSignal {
    return this.#endOfInput.signal;
  }

  print(...lines: string[]): void {
    process.stderr.write(lines.map((line) => `${toPrintableLine(line)}\n`).join(''));
  }

  /** Prints the check's finding, and returns its `value`. */
  printCheck<T>({ finding: { status, detail, fix }, value }: CheckResult<T>): T | undefined {
    this.print(`  ${STATUS_SYMBOLS[status]} ${detail}`, ...(fix ? [`    ${fix}`] : []));
    return value;
  }

  /** `reason` must not quote an answer: a secret may have been entered at the wrong prompt. */
  printError(reason: string): undefined {
    this.print(`  ${STATUS_SYMBOLS.problem} ${reason}`);
  }

  async promptText(question: string, defaultAnswer = ''): Promise<string> {
    return (await this.#readLine(`${question}${defaultAnswer && ` [${defaultAnswer}]`}: `, true)) || defaultAnswer;
  }

  async promptSecret(question: string): Promise<string> {
    const secret = await this.#readLine(`${question} (hidden): `, false);
    registerSecret(secret);
    return secret;
  }

  promptValue<T>({ question, defaultAnswer, parse, errorMessage }: ValuePrompt<T>): Promise<T> {
    return repeatUntilDefined(
      async () => parse(await this.promptText(question, defaultAnswer)) ?? this.printError(errorMessage),
    );
  }

  confirm(question: string, defaultAnswer: boolean): Promise<boolean> {
    return repeatUntilDefined(async () => {
      const answer = await this.#readLine(`${question} [${defaultAnswer ? 'Y/n' : 'y/N'}] `, true);
      if (/^(y|yes|n|no)$/i.test(answer)) return /^y/i.test(answer);
      return answer ? this.printError('Answer y or n.') : defaultAnswer;
    });
  }

  /**
   * Prompts for a line that another source may supply first. Undefined once `signal` aborts or the input ends.
   * A piped line that `acceptsLine` rejects is left for the next question.
   */
  async promptOptional(
    question: string,
    signal: AbortSignal,
    acceptsLine = (_line: string): boolean => true,
  ): Promise<string | undefined> {
    const isAnswer = (line: string): boolean => line !== '' && (this.#isTerminal || acceptsLine(line));
    const onAbort = (): void => this.#onChange?.();
    signal.addEventListener('abort', onAbort);
    const isEchoing = this.#showPrompt(`${question}: `, true);
    while (!signal.aborted && !this.#hasEnded && !this.#bufferedLines.some(isAnswer)) await this.#waitForChange();
    signal.removeEventListener('abort', onAbort);
    const index = signal.aborted ? -1 : this.#bufferedLines.findIndex(isAnswer);
    if (!isEchoing || index < 0) process.stderr.write('\n');
    if (this.#isTerminal) this.#bufferedLines.splice(0, index < 0 ? Infinity : index);
    return index < 0 ? undefined : this.#bufferedLines.splice(this.#isTerminal ? 0 : index, 1)[0];
  }

  [Symbol.dispose](): void {
    this.#readline.close();
  }

  /** Returns whether the answer will be echoed. */
  #showPrompt(prompt: string, isVisible: boolean): boolean {
    const isEchoing = isVisible && this.#isTerminal && this.#bufferedLines.length === 0 && !this.#hasEnded;
    this.#isEchoing = isEchoing;
    if (isEchoing) {
      this.#readline.setPrompt(toPrintableLine(prompt));
      this.#readline.prompt(true);
    } else process.stderr.write(toPrintableLine(prompt));
    return isEchoing;
  }

  #waitForChange(): Promise<void> {
    return new Promise((resolve) => {
      this.#onChange = resolve;
    });
  }

  async #readLine(prompt: string, isVisible: boolean): Promise<string> {
    const isEchoing = this.#showPrompt(prompt, isVisible);
    if (this.#bufferedLines.length === 0 && !this.#hasEnded) await this.#waitForChange();
    const line = this.#bufferedLines.shift();
    if (!isEchoing || line === undefined) process.stderr.write('\n');
    this.#notifyChange();
    if (line === undefined) throw this.signal.reason;
    return line;
  }

  #notifyChange(): void {
    this.#onChange?.();
    if (!this.#hasEnded || this.#bufferedLines.length > 0) return;
    this.#endOfInput.abort(this.#endOfInputError);
  }

  /** A terminal in raw mode does not turn Ctrl-C into SIGINT, so this exits with that signal's exit code. */
  #handleInterrupt(): void {
    this.#readline.removeAllListeners('close').close();
    this.print('', 'Interrupted. Nothing was changed.');
    process.exit(130);
  }
}

/** Calls `step` until it resolves to a value other than undefined. */
export async function repeatUntilDefined<T>(step: () => Promise<T | undefined>): Promise<T> {
  for (;;) {
    const result = await step();
    if (result !== undefined) return result;
  }
}
