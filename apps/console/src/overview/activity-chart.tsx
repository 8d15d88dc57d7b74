import type { Series } from '@tgmirror/operations';
import type { VNode } from 'preact';
import { SLOW_REFRESH_INTERVAL_MS, useQuery } from '../shell/polling.ts';
import { EmptyState } from '../ui/banner.tsx';

const DAY_COUNT = 14;
const dayFormat = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });

const sumNumbers = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

/** Returns the start of each of the last `DAY_COUNT` days in the browser's time zone, in Unix milliseconds. */
function listDayStartTimes(): number[] {
  const now = new Date();
  return Array.from({ length: DAY_COUNT }, (_, dayIndex) =>
    new Date(now.getFullYear(), now.getMonth(), now.getDate() - (DAY_COUNT - 1) + dayIndex).getTime(),
  );
}

/** One bar per day, stacked by network. The markup is a list with text labels, for screen readers. */
export function ActivityChart(): VNode | null {
  const days = listDayStartTimes();
  const { data: series } = useQuery('activity', { midnights: days.join() }, SLOW_REFRESH_INTERVAL_MS);
  if (!series) return null;
  const peak = Math.max(...days.map((_, dayIndex) => sumNumbers(series.map(({ counts }) => counts[dayIndex] ?? 0))));
  if (peak === 0)
    return <EmptyState title="Nothing published recently">This chart shows the posts published each day.</EmptyState>;
  return (
    <figure class="card chart">
      <figcaption class="chart-labels muted">
        <span>Posts published</span>
        <span>peak {peak.toLocaleString()} a day</span>
      </figcaption>
      <ol class="bars">
        {days.map((day, dayIndex) => (
          <Bar key={day} day={day} dayIndex={dayIndex} series={series} peak={peak} />
        ))}
      </ol>
      <p class="chart-labels muted" aria-hidden="true">
        <span>{dayFormat.format(days[0])}</span>
        <span>Today</span>
      </p>
      <ul class="legend">
        {series.map(({ provider, label, color, counts }) => (
          <li key={provider} class="network" style={{ '--network': color }}>
            {label} <strong>{sumNumbers(counts).toLocaleString()}</strong>
          </li>
        ))}
      </ul>
    </figure>
  );
}

function Bar({
  day,
  dayIndex,
  series,
  peak,
}: {
  day: number;
  dayIndex: number;
  series: Series[];
  peak: number;
}): VNode {
  const segments = series.map(({ counts, ...network }) => ({ ...network, count: counts[dayIndex] ?? 0 }));
  const description = `${dayFormat.format(day)}: ${segments.map(({ label, count }) => `${count} on ${label}`).join(', ')}`;
  return (
    <li title={description}>
      <span class="visually-hidden">{description}</span>
      {segments
        .filter(({ count }) => count > 0)
        .map(({ provider, color, count }) => (
          <span key={provider} data-provider={provider} style={{ '--network': color, '--fraction': count / peak }} />
        ))}
    </li>
  );
}
