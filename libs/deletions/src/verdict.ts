import { DAY, MINUTE, SECOND } from '@tgmirror/base';
import type { Probe, TimerChange } from '@tgmirror/store';

export type Doubt = NonNullable<Probe['doubt']>;

/** This many posts of one chat, first missed within `MASS_DELETION_WINDOW_MS`, are a mass deletion. */
const MASS_DELETION_COUNT = 5;
export const MASS_DELETION_WINDOW_MS = 10 * MINUTE;

/** If this many posts in a row are never found, and no other post is either, the probe does not work in the chat. */
const MAX_NEVER_FOUND_COUNT = 3;

/** The shortest auto-delete timer that Telegram offers. */
const MIN_TIMER_MS = DAY;
const CLOCK_TOLERANCE_MS = MINUTE;

/** What is known about a post that two probes have missed, in a chat that the bot is still in. */
export interface Evidence {
  postedAt: number;
  missingSince: number;
  /** Whether a probe has ever found this post. */
  wasFound: boolean;
  /** Whether a probe found another post of the chat after the second miss. */
  hasControl: boolean;
  /** The chat's posts that were first missed within `MASS_DELETION_WINDOW_MS`, including this one. */
  missingCount: number;
  /** The chat's posts that were missed without ever being found, since a probe last found any. */
  neverFoundCount: number;
  /** The chat's current auto-delete timer. 0 means none. */
  timerSeconds: number;
  /** Oldest first. */
  timerChanges: TimerChange[];
}

export type Verdict =
  | { kind: 'deleted' }
  /** The chat's auto-delete timer removed the post. */
  | { kind: 'expired' }
  /** The probe reports every post of the chat as missing. */
  | { kind: 'inconclusive' }
  | { kind: 'suspected'; doubt: Doubt };

export function decideVerdict(evidence: Evidence): Verdict {
  const { wasFound, hasControl, missingCount, neverFoundCount, missingSince, postedAt } = evidence;
  const ageMs = missingSince - postedAt + CLOCK_TOLERANCE_MS;
  const timerSeconds = findPostTimer(evidence);
  if (timerSeconds && ageMs >= timerSeconds * SECOND) return { kind: 'expired' };
  if (!wasFound && !hasControl && neverFoundCount >= MAX_NEVER_FOUND_COUNT) return { kind: 'inconclusive' };
  if (missingCount >= MASS_DELETION_COUNT) return { kind: 'suspected', doubt: 'mass-deletion' };
  if (!wasFound) return { kind: 'suspected', doubt: 'never-found' };
  if (!hasControl) return { kind: 'suspected', doubt: 'no-control' };
  if (timerSeconds === undefined && ageMs >= MIN_TIMER_MS) return { kind: 'suspected', doubt: 'timer-changed' };
  return { kind: 'deleted' };
}

/** A message keeps the timer that was set when it was posted. Undefined if that value is unknown. */
function findPostTimer({ postedAt, timerSeconds, timerChanges }: Evidence): number | undefined {
  const isEarlier = ({ date }: TimerChange): boolean => date * SECOND <= postedAt;
  return timerChanges.every(isEarlier) ? timerSeconds : timerChanges.findLast(isEarlier)?.seconds;
}

const DOUBT_DESCRIPTIONS: Record<Doubt, string> = {
  'never-found': 'It was already missing when it was first checked.',
  'no-control': 'No other post of the chat was found, so the check may not be working.',
  'mass-deletion': 'Many posts of the chat disappeared at once.',
  'timer-changed': "The chat's auto-delete timer has changed, and may have removed it.",
  'route-asks': 'The route has `deletions: ask`.',
};

export const describeDoubt = (doubt: Doubt): string => DOUBT_DESCRIPTIONS[doubt];
