import { destination, type Logger, pino } from 'pino';
import { lazy } from './lazy.ts';
import { redactSecrets } from './secrets.ts';
import { toPrintableLine } from './terminal.ts';

export type { Logger };
export type LogLevel = 'debug' | 'info' | 'warn' | 'error' | 'silent';

/** Creates a logger that passes batches of JSON lines, with secrets redacted, to `writeLines`. */
export function createLogger(level: LogLevel, writeLines = writeLogLines): Logger {
  if (!process.listeners('exit').includes(flushLogBuffers)) process.on('exit', flushLogBuffers);
  return pino(
    { level, base: { pid: process.pid }, formatters: { level: (label) => ({ level: label }) } },
    { write: (line) => bufferLogLine(line, writeLines) },
  );
}

const getStderrDestination = lazy(() => destination({ fd: 2, sync: true }));

/** Writes JSON lines to standard error, as plain text if that is a TTY. */
export function writeLogLines(lines: string): void {
  getStderrDestination().write(process.stderr.isTTY ? lines.replace(/[^\n]+\n/g, formatForTerminal) : lines);
}

const logBuffers = new Map<(lines: string) => void, string>();

/**
 * Batches the lines of one event-loop iteration into one write, which runs after that iteration's requests are sent.
 */
function bufferLogLine(line: string, writeLines: (lines: string) => void): void {
  if (logBuffers.size === 0) setImmediate(flushLogBuffers);
  logBuffers.set(writeLines, (logBuffers.get(writeLines) ?? '') + redactSecrets(line));
}

function flushLogBuffers(): void {
  for (const [writeLines, lines] of logBuffers) writeLines(lines);
  logBuffers.clear();
}

function formatForTerminal(line: string): string {
  const { level, time, msg, pid: _, ...fields } = JSON.parse(line);
  const formattedFields = Object.entries(fields).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  const timeOfDay = new Date(time).toTimeString().slice(0, 8);
  return `${toPrintableLine([timeOfDay, level.toUpperCase().padEnd(5), msg, ...formattedFields].join(' '))}\n`;
}
