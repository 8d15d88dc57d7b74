/** One entry of the report. `target` and `isTargetMet` are omitted if there is no target. */
export interface Measurement {
  title: string;
  result: string;
  target?: string;
  isTargetMet?: boolean;
}

export type Reporter = (measurement: Measurement) => void;

type TargetResult = Pick<Measurement, 'target' | 'isTargetMet'>;

export function getPercentile(values: number[], fraction: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * fraction) - 1] ?? Number.NaN;
}

export const getMedian = (values: number[]): number => getPercentile(values, 0.5);

/** Returns the duration of `callback` in milliseconds. */
export async function measureMs(callback: () => unknown): Promise<number> {
  const startTime = performance.now();
  await callback();
  return performance.now() - startTime;
}

/** Returns `count` divided by the duration of `callback` in seconds. */
export async function measureRate(count: number, callback: () => unknown): Promise<number> {
  return (count / (await measureMs(callback))) * 1000;
}

export async function collectSamples<T>(count: number, callback: () => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  while (results.length < count) results.push(await callback());
  return results;
}

/** Formats `value` with three significant digits. */
export const formatNumber = (value: number): string => Number(value.toPrecision(3)).toLocaleString('en');

export const checkMinimum = (value: number, target: number, unit: string): TargetResult => ({
  target: `at least ${formatNumber(target)}${unit}`,
  isTargetMet: value >= target,
});

export const checkMaximum = (value: number, target: number, unit: string): TargetResult => ({
  target: `at most ${formatNumber(target)}${unit}`,
  isTargetMet: value <= target,
});
