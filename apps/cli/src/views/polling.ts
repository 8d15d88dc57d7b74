import type { RunView, ScheduleView } from '@tgmirror/operations';
import { formatLocalTime, joinPhrases } from '../terminal/format.ts';
import { formatTable } from '../terminal/layout.ts';

export const formatScheduleTable = (rows: ScheduleView[]): string =>
  formatTable(
    rows,
    {
      name: (row) => row.name,
      state: (row) => (row.enabled ? 'enabled' : 'disabled'),
      interval: (row) => `${row.interval_seconds} s`,
      timeout: (row) => `${row.timeout_seconds} s`,
      limit: (row) => row.limit,
      'last run': (row) => formatLocalTime(row.last_run_at),
      'next run': (row) => formatLocalTime(row.next_run_at),
      hooks: (row) => row.hook_names?.join(),
      updates: (row) => row.allowed_updates?.join(),
    },
    { empty: 'No schedules. Without one, `tgmirror run` polls continuously.' },
  );

export const formatRunTable = (rows: RunView[], empty?: string): string =>
  formatTable(
    rows,
    {
      run: (row) => row.id,
      schedule: (row) => row.schedule ?? 'manual',
      started: (row) => formatLocalTime(row.started_at),
      status: (row) => row.status,
      updates: (row) => row.updates,
      error: (row) => joinPhrases(row.error, ...row.hooks.map(({ name, error }) => error && `hook ${name}: ${error}`)),
    },
    { empty },
  );
