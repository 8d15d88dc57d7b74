import { addDetectedEntities } from '../telegram/entities.ts';
import { getLinkPath, type TextRun } from './view.ts';

const TRUNCATION_PATTERN = /(?:\.{3}|…)$/;

const removeScheme = (url: string): string => url.replace(/^https?:\/\/(?:www\.)?/i, '');

/**
 * Splits `text` at its URLs and hashtags. `targets` has the URLs that the network links to, of which the text may show
 * only the start. Without `targets`, every URL in the text is a link.
 */
export function splitIntoRuns(text: string, targets?: readonly string[]): TextRun[] {
  const remainingTargets = targets && [...targets];
  const runs: TextRun[] = [];
  let end = 0;
  for (const { type, offset, length } of addDetectedEntities(text) ?? []) {
    const label = text.slice(offset, offset + length);
    const url = type === 'url' ? takeTarget(label, remainingTargets) : undefined;
    const href = type === 'hashtag' ? `/?tag=${encodeURIComponent(label.slice(1))}` : url && getLinkPath(url);
    if (!href) continue;
    runs.push({ text: text.slice(end, offset) }, { text: label, href });
    end = offset + length;
  }
  return [...runs, { text: text.slice(end) }].filter((run) => run.text);
}

/** Removes the match from `targets`, since two URLs can have the same truncated label. */
function takeTarget(label: string, targets: string[] | undefined): string | undefined {
  if (!targets) return /^https?:/i.test(label) ? label : `https://${label}`;
  const prefix = removeScheme(label).replace(TRUNCATION_PATTERN, '');
  const index = targets.findIndex((target) => removeScheme(target).startsWith(prefix));
  return index < 0 ? undefined : targets.splice(index, 1)[0];
}
