import type { OperationName, Tgmirror } from 'tgmirror';
import type { BenchmarkEnvironment } from './environment.ts';
import { formatNumber, getMedian, measureMs, type Reporter } from './measurement.ts';
import { runCommand, sendRequest, withLibrary } from './product.ts';

/** One call of an operation: its input for the library and HTTP, and the equivalent arguments of its command. */
export interface OperationCall {
  input: Record<string, unknown>;
  args: string[];
}

export interface OperationCase {
  title: string;
  operation: OperationName;
  /** Default: 3. */
  sampleCount?: number;
  /** Runs before each call, and is not timed. */
  prepare(): OperationCall | Promise<OperationCall>;
}

type Caller = (operation: OperationName, call: OperationCall) => Promise<unknown>;

/** Returns a function for each interface that calls an operation, by the interface's name. */
export function createCallers(
  directory: string,
  url: string,
  library: Tgmirror,
): Record<'command' | 'library' | 'HTTP', Caller> {
  return {
    command: (operation, { args }) => runCommand(directory, ...operation.split('.'), ...args),
    library: (operation, { input }) => library.call(operation, input),
    HTTP: (operation, { input }) =>
      operation.endsWith('.list')
        ? sendRequest(`${url}/v1/${operation.replace('.list', '')}`)
        : sendRequest(`${url}/v1/${operation.replace('.', '/')}`, input),
  };
}

/** Reports the median duration of each case through the command, the library, and the HTTP API at `url`. */
export function timeOperations(
  report: Reporter,
  { directory }: Pick<BenchmarkEnvironment, 'directory'>,
  url: string,
  cases: OperationCase[],
): Promise<void> {
  return withLibrary(directory, async (library) => {
    for (const { title, operation, sampleCount = 3, prepare } of cases) {
      const results: string[] = [];
      for (const [name, callOperation] of Object.entries(createCallers(directory, url, library))) {
        const durations: number[] = [];
        while (durations.length < sampleCount) {
          const call = await prepare();
          durations.push(await measureMs(() => callOperation(operation, call)));
        }
        results.push(`${name} ${formatNumber(getMedian(durations))} ms`);
      }
      report({ title, result: results.join(', ') });
    }
  });
}
