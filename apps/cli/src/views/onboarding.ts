import { relative } from 'node:path';
import { toPrintableLine } from '@tgmirror/base';
import { CONFIG_FILE } from '@tgmirror/config';
import type { Diagnosis } from '@tgmirror/diagnostics';
import type { InitResult } from '../onboarding/init.ts';
import { formatCount, STATUS_SYMBOLS } from '../terminal/format.ts';

export function formatDiagnosis({ checks }: Diagnosis): string {
  const lines = checks.flatMap(({ check, status, detail, fix }) => [
    `${STATUS_SYMBOLS[status]} ${check}: ${detail}`,
    ...(fix ? [`    Fix: ${fix}`] : []),
  ]);
  const problemCount = checks.filter(({ status }) => status === 'problem').length;
  const summary = problemCount === 0 ? 'No problems.' : `${formatCount(problemCount, 'problem')}.`;
  return [...lines, '', summary].map(toPrintableLine).join('\n');
}

/** Lists the written files and the commands to run next. */
export function formatInitResult({ config, env, service, intake }: InitResult): string {
  const configOption = formatShellPath(config) === CONFIG_FILE ? '' : ` --config ${formatShellPath(config)}`;
  return [
    `Wrote ${formatShellPath(config)}, and the secrets to ${formatShellPath(env)}, which only you can read.`,
    "The channel's new posts will be mirrored, except those tagged #nomirror.",
    ...(intake === 'external'
      ? ['Have your program pass each update to `tgmirror ingest --mirror -`, or to POST /v1/updates?mirror=true.']
      : []),
    '',
    `Start:        tgmirror run${configOption}${configOption ? '' : '    (in a checkout: npm start)'}`,
    ...(service
      ? [
          `As a service: sudo cp ${formatShellPath(service)} /etc/systemd/system/ && sudo systemctl enable --now tgmirror`,
        ]
      : []),
    `Check:        tgmirror doctor${configOption}`,
  ]
    .map(toPrintableLine)
    .join('\n');
}

function formatShellPath(path: string): string {
  const relativePath = relative('.', path);
  const displayPath = relativePath.startsWith('..') ? path : relativePath;
  return /^[\w./-]+$/.test(displayPath) ? displayPath : `'${displayPath.replaceAll("'", "'\\''")}'`;
}
