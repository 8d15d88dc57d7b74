import { UserError } from '@tgmirror/base';
import { readUpdates } from '@tgmirror/ingest';
import { type BackfillResult, operations, type PublicationRow } from '@tgmirror/operations';
import type { Runtime } from '@tgmirror/runtime';
import { type Command, Option } from 'commander';
import { getGlobalOptions } from '../command-context.ts';
import { addCommandGroup } from '../command-line.ts';
import { getFileSize, readBytes, STDIN, withFileErrors } from '../files.ts';
import { addOperation } from '../operation-command.ts';
import { type CommandInput, parseJsonOption } from '../operation-fields.ts';
import { printNotice } from '../output.ts';
import { isInteractive, requireConfirmation } from '../terminal/confirm.ts';
import { formatCount } from '../terminal/format.ts';
import { ProgressBar } from '../terminal/progress-bar.ts';
import {
  formatBackfillCount,
  formatBackfillSummary,
  formatPreviews,
  formatPublicationList,
  formatPublicationTable,
} from '../views/publications.ts';
import { formatAccountTable, formatStatus } from '../views/status.ts';
import { addAccountEditCommands } from './configuration.ts';

const UPDATES_FILE_PATTERN = /\.(jsonl?|ndjson|txt)$/i;

const ref = '<ref>';
const singlePostDefinition = {
  fields: { ref },
  format: formatPublicationTable,
  isFailure: (rows: PublicationRow[]): boolean => rows.some(({ status }) => status === 'failed' || status === 'held'),
};

export function addPublishingCommands(program: Command): void {
  addOperation(program, 'status', { examples: ['status', 'status --json'], format: formatStatus });
  addPublicationCommands(
    addCommandGroup(program, 'publications', 'List, retry, resolve, replace and retract publications'),
  );
  addAccountCommands(addCommandGroup(program, 'accounts', 'List, add, remove, log in, pause and resume the accounts'));

  addOperation(program, 'preview', {
    fields: {
      ref: ['<ref|file>', 'A stored message, or a file of updates; - for standard input'],
      updates: null,
      rules: '--rules <json>',
    },
    prepare: (input) => readPreviewInput(parseJsonOption(input, 'rules')),
    access: 'read',
    examples: [
      'preview @my_channel/42',
      'preview updates.jsonl --account toot',
      `preview @my_channel/42 --rules '{"replace":[{"find":"Subscribe"}]}'`,
    ],
    format: formatPreviews,
  });

  addOperation(program, 'backfill', {
    summary: 'Publish stored history, oldest first and paced, after showing the count, cost and duration',
    fields: {
      chat: '<chat>',
      since: '--since <time>',
      until: '--until <time>',
      yes: ['-y, --yes', 'Skip the confirmation prompt'],
    },
    examples: ['backfill @my_channel --dry-run', 'backfill @my_channel --since 2024-01-01 --account sky --yes'],
    async run(_, input, { runtime, command }) {
      const { dryRun } = command.opts();
      if (input.yes && !dryRun) return runBackfill(runtime, input);
      const estimate = await runBackfill(runtime, { ...input, yes: false });
      if (dryRun || estimate.posts === 0) return estimate;
      printNotice(formatBackfillSummary(estimate));
      await requireConfirmation(`Publish ${formatBackfillCount(estimate)}?`, { ...estimate });
      // An approximate count as the limit could omit the newest posts.
      return runBackfill(runtime, { ...input, limit: estimate.approximate ? input.limit : estimate.posts, yes: true });
    },
    format: formatBackfillSummary,
    publishes: ({ queued }) => queued,
    waitForBackfill: true,
  }).option('--dry-run', 'Show the count, cost and duration, and change nothing');
}

function runBackfill(runtime: Runtime, input: CommandInput): Promise<BackfillResult> {
  const progress = new ProgressBar(input.yes ? 'Queueing' : 'Estimating');
  return runtime
    .backfill({
      ...operations.backfill.input.parse(input),
      onProgress: (fraction, postCount) => progress.update(fraction, formatCount(postCount, 'post')),
    })
    .finally(() => progress.end());
}

function addPublicationCommands(publications: Command): void {
  addOperation(publications, 'publications.list', {
    fields: { before: '--before <id>' },
    examples: ['publications list', 'publications list --status held --account bird'],
    format: formatPublicationList,
    formatNextPageOption: ({ id }) => `--before ${id}`,
  });
  addOperation(publications, 'publications.show', {
    fields: { ref },
    examples: ['publications show https://t.me/my_channel/42'],
    format: (rows) => formatPublicationTable(rows) || formatAccountTable([]),
  });
  const nonInteractiveCommands = [
    addOperation(publications, 'publications.retry', {
      ...singlePostDefinition,
      examples: ['publications retry @my_channel/42'],
    }),
    addOperation(publications, 'publications.replace', {
      ...singlePostDefinition,
      examples: ['publications replace @my_channel/42 --account bird'],
    }),
    addOperation(publications, 'publications.dismiss', {
      ...singlePostDefinition,
      examples: ['publications dismiss @my_channel/42 --account bird'],
    }),
  ];
  // These commands never prompt, but accept --yes so that a script can pass it to all of them.
  for (const command of nonInteractiveCommands) command.addOption(new Option('-y, --yes').hideHelp());

  addOperation(publications, 'publications.resolve', {
    ...singlePostDefinition,
    fields: {
      ref,
      url: '--url <urls...>',
      yes: ['-y, --yes', 'Link the URL even if its text is not that of the post'],
    },
    examples: [
      'publications resolve @my_channel/42 --url https://x.com/my_account/status/1790000000000000000',
      'publications resolve @my_channel/42 --account bird --resend',
      'publications resolve @my_channel/42 --drop',
    ],
    async run(call, input) {
      try {
        return await call(input);
      } catch (error) {
        const mismatch = error instanceof UserError && error.details.text_mismatch;
        if (!mismatch || !isInteractive()) throw error;
        await requireConfirmation(`${mismatch} Link it anyway?`);
        return call({ ...input, yes: true });
      }
    },
  });

  addOperation(publications, 'publications.retract', {
    ...singlePostDefinition,
    examples: ['publications retract @my_channel/42 --yes'],
    isFailure: (rows) => rows.some(({ status }) => status !== 'retracted'),
    async run(call, input, { command }) {
      const target = input.account ?? 'every account';
      if (!command.opts().yes) await requireConfirmation(`Permanently remove ${input.ref} from ${target}?`);
      return call(input);
    },
  }).option('-y, --yes', 'Skip the confirmation prompt');

  addOperation(publications, 'publications.release', {
    examples: ['publications release', 'publications release --account bird --drop'],
    format: ({ released, dropped }) =>
      dropped > 0 ? `Dropped ${formatCount(dropped, 'post')}.` : `Released ${formatCount(released, 'post')}.`,
    publishes: true,
  });
}

function addAccountCommands(accounts: Command): void {
  addOperation(accounts, 'accounts.list', { examples: ['accounts list'], format: formatAccountTable });
  addAccountEditCommands(accounts);
  addOperation(accounts, 'accounts.login', {
    summary: 'Log in to an account with OAuth 2.0, in a browser on this or another computer',
    fields: { account: '<account>', redirected_url: null },
    examples: ['accounts login bird'],
    async run(call, input, { command }) {
      const { logInInteractively } = await import('../login/index.ts');
      return logInInteractively(call, input, getGlobalOptions(command).json ? process.stderr : process.stdout);
    },
    format: (result) => ('handle' in result ? `${result.account} is logged in as @${result.handle}.` : ''),
  });
  addOperation(accounts, 'accounts.token', {
    fields: { account: '<account>' },
    examples: ['accounts token bird'],
    format: ({ access_token }) => access_token,
  });
  addOperation(accounts, 'accounts.pause', {
    fields: { account: '<account>' },
    examples: ['accounts pause bird --reason "Out of credit until Monday."'],
    format: ({ account }) => `Paused ${account}. Its posts wait for \`tgmirror accounts resume ${account}\`.`,
  });
  addOperation(accounts, 'accounts.resume', {
    fields: { account: '<account>' },
    examples: ['accounts resume bird', 'accounts resume bird --skip'],
    format: ({ account, publications }) =>
      `Resumed ${account}, with ${formatCount(publications.waiting, 'post')} waiting.`,
    publishes: true,
  });
}

/** Treats `ref` as a file of updates if it is `-`, exists or has a data file extension; otherwise as a message ref. */
async function readPreviewInput({ ref: argument, ...rest }: CommandInput): Promise<CommandInput> {
  const name = String(argument);
  if (name !== STDIN && getFileSize(name) === undefined && !UPDATES_FILE_PATTERN.test(name))
    return { ...rest, ref: name };
  const updates: unknown[] = [];
  await withFileErrors(name, async () => {
    for await (const batch of readUpdates([await readBytes(name, 'updates')])) updates.push(...batch);
  });
  return { ...rest, updates };
}
