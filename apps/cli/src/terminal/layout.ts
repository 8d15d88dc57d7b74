import { toPrintableLine } from '@tgmirror/base';
import measureWidth from 'fast-string-truncated-width';

const COLUMN_GAP = '  ';
const MIN_LAST_COLUMN_WIDTH = 20;
const MAX_INNER_COLUMN_WIDTH = 40;

type Cell = string | number | null | undefined;

/** Cell accessors, keyed by column heading. */
export type Columns<Row> = Record<string, (row: Row) => Cell>;

export interface TableOptions {
  /** The text returned for a table without rows. */
  empty?: string;
  /** Truncates the last column so that each line fits this many terminal cells. Default: no truncation. */
  maxWidth?: number;
}

/** Options that fit a table to the terminal width. Piped output is not truncated. */
export const getScreenOptions = (): TableOptions => ({ maxWidth: process.stdout.columns || undefined });

/** Aligns columns by display width, so that CJK text and emoji line up. Empty columns are omitted. */
export function formatTable<Row>(
  rows: readonly Row[],
  columns: Columns<Row>,
  { empty = '', maxWidth }: TableOptions = {},
): string {
  if (rows.length === 0) return empty;
  const nonEmptyColumns = Object.entries(columns)
    .map(([heading, getCell]) => ({ heading, cells: rows.map((row) => toPrintableLine(String(getCell(row) ?? ''))) }))
    .filter(({ cells }) => cells.some(Boolean))
    .map(({ heading, cells }) => [heading.toUpperCase(), ...cells]);
  const lastColumn = nonEmptyColumns.pop() ?? [];
  const innerColumns = nonEmptyColumns.map(padCells);
  const usedWidth = innerColumns.reduce((sum, [heading = '']) => sum + heading.length + COLUMN_GAP.length, 0);
  const availableWidth = maxWidth === undefined ? Infinity : Math.max(maxWidth - usedWidth, MIN_LAST_COLUMN_WIDTH);
  return lastColumn
    .map((cell, rowIndex) =>
      [...innerColumns.map((column) => column[rowIndex]), truncateText(cell, availableWidth)]
        .join(COLUMN_GAP)
        .trimEnd(),
    )
    .join('\n');
}

/** Formats one line per label and value, or per element of an array. Empty values are omitted. */
export function formatFields(values: Record<string, Cell | string[]>): string {
  const entries = Object.entries(values).filter(([, value]) => (value ?? '') !== '');
  const width = Math.max(...entries.map(([label]) => label.length));
  const lines = entries.flatMap(([label, value]) =>
    [value]
      .flat()
      .map((line, index) => (index === 0 ? label : '').padEnd(width) + COLUMN_GAP + toPrintableLine(String(line))),
  );
  return lines.join('\n');
}

/** Joins the non-empty `parts` with blank lines. */
export const joinBlocks = (...parts: (string | null | undefined)[]): string => parts.filter(Boolean).join('\n\n');

export const indentLines = (text: string, margin = COLUMN_GAP): string =>
  text
    .split(/\r?\n/)
    .map((line) => (margin + line).trimEnd())
    .join('\n');

/** Truncates a cell of an inner column. `formatTable` itself truncates only the last column. */
export const truncateCell = (text: string | null, width = MAX_INNER_COLUMN_WIDTH): string =>
  truncateText(toPrintableLine(text ?? ''), width);

function padCells(cells: string[]): string[] {
  const widths = cells.map((cell) => measureWidth(cell).width);
  const columnWidth = widths.reduce((a, b) => Math.max(a, b));
  return cells.map((cell, index) => cell + ' '.repeat(columnWidth - (widths[index] ?? 0)));
}

function truncateText(text: string, limit: number): string {
  if (limit === Infinity) return text;
  const { truncated, index } = measureWidth(text, { limit, ellipsis: '…' });
  return truncated ? `${text.slice(0, index)}…` : text;
}
