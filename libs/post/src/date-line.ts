import { DAY, SECOND } from '@tgmirror/base';
import type { Style } from '@tgmirror/config';
import { getLabels } from './labels.ts';

/** Until then, the date alone does not show how old a post is. */
const MAX_AGE_WITH_TIME_MS = 2 * DAY;
const DATE_OPTIONS = { year: 'numeric', month: 'long', day: 'numeric', timeZone: 'UTC' } as const;
const TIME_OPTIONS = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23', timeZoneName: 'short' } as const;

/** Creating a formatter takes longer than rendering a post. */
const formatters = new Map<string, Intl.DateTimeFormat>();

/** Returns the line that states when a post was written. `date` is in Unix seconds, and `now` in milliseconds. */
export function formatDateLine(date: number, now: number, style: Pick<Style, 'language' | 'labels'>): string {
  const [language = 'en'] = style.language?.split('-') ?? [];
  const hasTime = now - date * SECOND < MAX_AGE_WITH_TIME_MS;
  const formatter = formatters.getOrInsertComputed(
    `${language} ${hasTime}`,
    () => new Intl.DateTimeFormat([language, 'en'], { ...DATE_OPTIONS, ...(hasTime && TIME_OPTIONS) }),
  );
  return `${getLabels(style).posted} ${formatter.format(date * SECOND)}`;
}
