import type { Command } from 'commander';
import { addCommandGroup } from '../command-line.ts';
import { addOperation } from '../operation-command.ts';
import { formatRunTable, formatScheduleTable } from '../views/polling.ts';
import { formatIntakeState } from '../views/status.ts';

const NAME_ARGUMENT = ['<name>', "The schedule's name"] as const;
const SCHEDULE_COMMANDS = [
  ['enable', 'Enabled'],
  ['disable', 'Disabled'],
  ['remove', 'Removed'],
] as const;

export function addPollingCommands(program: Command): void {
  addOperation(program, 'poll', {
    examples: ['poll', 'poll --timeout-seconds 1 --limit 10'],
    format: (run) => formatRunTable([run]),
    publishes: true,
  });

  const schedules = addCommandGroup(program, 'schedules', 'Poll at fixed intervals, from `run` or from cron');
  addOperation(schedules, 'schedules.add', {
    fields: {
      allowed_updates: ['--allowed-updates <kinds>', 'Comma-separated update kinds to request (default: all)'],
      enabled: ['--no-enabled', 'Create the schedule disabled'],
    },
    examples: [
      'schedules add --name hourly --interval-seconds 3600 --allowed-updates channel_post,edited_channel_post',
    ],
    format: (schedule) => formatScheduleTable([schedule]),
  });
  addOperation(schedules, 'schedules.list', { examples: ['schedules list'], format: formatScheduleTable });
  for (const [verb, pastTense] of SCHEDULE_COMMANDS) {
    addOperation(schedules, `schedules.${verb}`, {
      fields: { name: NAME_ARGUMENT },
      examples: [`schedules ${verb} hourly`],
      format: ({ name }) => `${pastTense} ${name}`,
    });
  }
  addOperation(schedules, 'schedules.runs', {
    fields: { name: ['[name]', 'List only the runs of this schedule'] },
    examples: ['schedules runs --limit 5'],
    format: (runs) => formatRunTable(runs, 'No poll has run yet.'),
  });
  addOperation(schedules, 'schedules.run-due', {
    examples: ['schedules run-due'],
    format: (runs) => formatRunTable(runs, 'No schedule is due.'),
    publishes: true,
  });

  const intake = addCommandGroup(program, 'intake', 'Resume paused polling');
  addOperation(intake, 'intake.resume', { examples: ['intake resume'], format: formatIntakeState });
}
