import { SECOND } from '@tgmirror/base';
import type { BackfillResult, OperationResult, Preview, PreviewPart, PublicationRow } from '@tgmirror/operations';
import type { ActionResult, PublicationResult } from '@tgmirror/queue';
import { formatCount, formatDollars, formatDuration, joinPhrases } from '../terminal/format.ts';
import { formatTable, indentLines, joinBlocks, truncateCell } from '../terminal/layout.ts';
import { formatYamlRule } from './rules.ts';

const TEXT_WIDTH = 24;

type Row = PublicationResult;
type Omission = PublicationRow['media_omissions'][number];

const formatOmission = ({ what, reason }: Omission): string => `Without ${what}: ${reason}`;

const COMMON_COLUMNS = {
  ref: (row: Row) => row.ref,
  account: (row: Row) => row.account,
  status: (row: Row) => row.status,
};

/** Details are never truncated: a URL must stay intact, and a reason ends with its fix. */
const getDetails = (row: Row, urls: string[]): string[] => [...urls, row.reason ?? []].flat();

/** Formats one line per post and account. */
export const formatPublicationList = (rows: OperationResult<'publications.list'>): string =>
  formatTable(
    rows,
    {
      ...COMMON_COLUMNS,
      text: (row) => truncateCell(row.text, TEXT_WIDTH),
      'url or reason': (row) => getDetails(row, row.urls.slice(0, 1)).join('  '),
    },
    { empty: 'No publications found.' },
  );

/** Formats publications in full, with one line per part of a thread. */
export function formatPublicationTable(rows: Row[]): string {
  const lines = rows.flatMap((row) => {
    const [detail, ...otherDetails] = getDetails(row, row.urls);
    return [{ row, detail }, ...otherDetails.map((next) => ({ row: undefined, detail: next }))];
  });
  return formatTable(lines, {
    ref: ({ row }) => row?.ref,
    account: ({ row }) => row?.account,
    status: ({ row }) => row?.status,
    'url or reason': ({ detail }) => detail,
  });
}

export function formatActionResult({ action, status, reason, publications }: ActionResult): string {
  const headline = `${action}: ${status}${reason ? `. ${reason}` : ''}`;
  return publications.length > 0 ? `${headline}\n${indentLines(formatPublicationTable(publications))}` : headline;
}

export const formatPreviews = (previews: Preview[]): string =>
  joinBlocks(...previews.map(formatPreview)) || 'The input contains no message to preview.';

function formatPreview(preview: Preview): string {
  const { ref, account, provider, routed, reason, rules, parts, media_omissions, cost_usd } = preview;
  const summary = joinPhrases(
    parts.length > 0 ? formatCount(parts.length, 'post') : 'nothing',
    cost_usd && `about ${formatDollars(cost_usd)}`,
    !routed && 'but no route targets this account',
  );
  const notices = [reason ?? [], ...rules.flatMap(formatFiredRule), ...media_omissions.map(formatOmission)]
    .flat()
    .map((notice) => indentLines(notice));
  return [`${ref} on ${account} (${provider}): ${summary}`, ...parts.map(formatPreviewPart), ...notices].join('\n');
}

/** The preview's reason already names an `exclude` rule. */
function formatFiredRule({ key, rule, matches }: Preview['rules'][number]): string[] {
  const texts = [...new Set(matches)].map((text) => JSON.stringify(text)).join(', ');
  return key === 'exclude' ? [] : [`The ${key} rule ${formatYamlRule(rule)} matched ${texts || 'the post'}.`];
}

function formatPreviewPart({ text, content_warning, links, media, card_url }: PreviewPart, index: number): string {
  const extras = [
    content_warning === null ? [] : `content warning: ${content_warning}`,
    ...links.filter((link) => link.text !== link.url).map((link) => `link: ${link.text} -> ${link.url}`),
    ...media.map(({ kind, alt }) => (alt ? `${kind}, alt text: ${alt}` : kind)),
    card_url === null ? [] : `card: ${card_url}`,
  ].flat();
  const body = text ? [indentLines(text, '  │ ')] : [];
  return [`  ┌ ${index + 1}`, ...body, ...extras.map((extra) => indentLines(extra, '  + '))].join('\n');
}

export const formatBackfillCount = ({ queued, approximate, posts }: BackfillResult): string =>
  `${approximate && !queued ? 'about ' : ''}${formatCount(posts, 'post')}`;

export function formatBackfillSummary(result: BackfillResult): string {
  const { queued, approximate, posts, cost_usd, duration_seconds, accounts } = result;
  if (posts === 0) return 'No unpublished posts are in that range.';
  const accountTable = formatTable(accounts, {
    account: (row) => row.account,
    posts: (row) => row.posts,
    cost: (row) => (row.cost_usd ? formatDollars(row.cost_usd) : 'free'),
    duration: ({ duration_seconds: seconds, cost_usd: cost, daily_budget: budget }) =>
      joinPhrases(
        seconds && formatDuration(seconds * SECOND),
        budget && cost > budget / 2 && `at half of ${formatDollars(budget)} a day`,
      ),
  });
  const cost = cost_usd ? `, for about ${formatDollars(cost_usd)}` : '';
  const duration = duration_seconds ? `, over ${formatDuration(duration_seconds * SECOND)}` : '';
  return joinBlocks(
    accountTable,
    `${formatCount(posts, 'post')} ${queued ? 'queued' : 'to publish'}${cost}${duration}.`,
    approximate ? `The ${queued ? 'cost and duration' : 'figures'} are approximate: they come from a sample.` : null,
  );
}
