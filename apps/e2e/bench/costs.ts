import type { ChildProcess } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { BenchmarkEnvironment } from './environment.ts';
import { checkMaximum, formatNumber, type Reporter } from './measurement.ts';
import { resolveFromRoot } from './product.ts';
import { BACKLOG_WORKLOAD, measureBurstRate, SATURATION_WORKLOAD } from './workload.ts';

type Counters = Record<string, number>;
type Workload = typeof SATURATION_WORKLOAD;
type CounterReader = (child: ChildProcess, environment: BenchmarkEnvironment) => Counters | Promise<Counters>;

/** Reports what one publication costs: SQL statements on a backlog, and processor time by thread flat out. */
export async function benchmarkCosts(report: Reporter): Promise<void> {
  const preload = `--import=${resolveFromRoot('apps/e2e/bench/statement-counter.ts')}`;
  const { statements = 0 } = await measurePerPublication(BACKLOG_WORKLOAD, readStatementCount, [preload]);
  report({
    title: 'Statements for a publication on a backlog, with intake, probes, BEGIN and COMMIT',
    result: formatNumber(statements),
    ...checkMaximum(statements, 10, ''),
  });
  const times = Object.entries(await measurePerPublication(SATURATION_WORKLOAD, readCpuTimes));
  report({
    title: 'Processor time for a publication, flat out',
    result: times.map(([name, microseconds]) => `${name} ${Math.round(microseconds)} µs`).join(', '),
  });
}

function measurePerPublication({ options, burst }: Workload, readCounters: CounterReader, nodeOptions?: string[]) {
  return BenchmarkEnvironment.use(options, async (environment): Promise<Counters> => {
    const { child } = await environment.startService(['run'], environment.directory, nodeOptions);
    await measureBurstRate(environment, { ...burst, postCount: burst.postCount / 10 });
    const before = await readCounters(child, environment);
    await measureBurstRate(environment, burst);
    const after = Object.entries(await readCounters(child, environment));
    const publicationCount = burst.postCount * environment.accounts.length;
    return Object.fromEntries(after.map(([name, value]) => [name, (value - (before[name] ?? 0)) / publicationCount]));
  });
}

const readStatementCount: CounterReader = async (child, environment) => {
  const listCounts = () => [...environment.readLog().matchAll(/^statements: (\d+)$/gm)];
  const previousLength = listCounts().length;
  child.kill('SIGUSR2');
  while (listCounts().length === previousLength) await sleep(10);
  return { statements: Number(listCounts().at(-1)?.[1]) };
};

/** In microseconds, from Linux's /proc. */
const readCpuTimes: CounterReader = ({ pid }) => {
  const { user, system } = process.cpuUsage();
  const times: Counters = { 'fake servers': user + system };
  for (const threadId of readdirSync(`/proc/${pid}/task`)) {
    const readField = (file: string): string => readFileSync(`/proc/${pid}/task/${threadId}/${file}`, 'utf8').trim();
    const name =
      threadId === String(pid)
        ? 'main thread'
        : readField('comm') === 'publisher'
          ? 'publisher thread'
          : 'other threads';
    times[name] = (times[name] ?? 0) + Number.parseInt(readField('schedstat'), 10) / 1000;
  }
  return times;
};
