const DURATION_UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['min', 60],
] as const;

const dollarFormat = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD', maximumFractionDigits: 3 });

/** Formats the time between `from` and `to` in its largest unit, such as "3 min". */
export function formatDuration(from: string, to: string): string {
  const seconds = Math.max(0, Math.round((Date.parse(to) - Date.parse(from)) / 1000));
  const [unit, size] = DURATION_UNITS.find(([, unitSize]) => seconds >= unitSize) ?? ['s', 1];
  return `${Math.floor(seconds / size)} ${unit}`;
}

export const formatDollars = (amount: number): string => dollarFormat.format(amount);

export const formatCount = (count: number, noun: string): string =>
  `${count.toLocaleString()} ${noun}${count === 1 ? '' : 's'}`;

export const formatList = (items: string[]): string => new Intl.ListFormat('en').format(items);

/** Turns a key or a code such as `long_posts` into a label. */
export const formatKey = (key: string): string => key.charAt(0).toUpperCase() + key.slice(1).replaceAll('_', ' ');
