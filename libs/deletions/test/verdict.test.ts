import { DAY, HOUR, MINUTE, SECOND } from '@tgmirror/base';
import { expect, test } from 'vitest';
import { computeNextProbeAt } from '../src/schedule.ts';
import { decideVerdict } from '../src/verdict.ts';

const postedAt = 100 * DAY;
const proven = {
  postedAt,
  missingSince: postedAt + HOUR,
  wasFound: true,
  hasControl: true,
  missingCount: 1,
  neverFoundCount: 0,
  timerSeconds: 0,
  timerChanges: [],
};
const dayLater = { missingSince: postedAt + DAY };
const createChange = (offsetMs, seconds) => ({ date: (postedAt + offsetMs) / SECOND, seconds });

test.each([
  [{}, 'deleted'],
  [{ missingCount: 4 }, 'deleted'],
  [{ missingCount: 5 }, 'mass-deletion'],
  [{ wasFound: false, neverFoundCount: 3 }, 'never-found'],
  [{ hasControl: false, neverFoundCount: 3 }, 'no-control'],
  [{ wasFound: false, hasControl: false, neverFoundCount: 2 }, 'never-found'],
  [{ wasFound: false, hasControl: false, neverFoundCount: 3 }, 'inconclusive'],
  [{ timerSeconds: 86_400 }, 'deleted'],
  [{ ...dayLater, timerSeconds: 86_400, missingCount: 9 }, 'expired'],
  [{ ...dayLater, timerChanges: [createChange(-HOUR, 86_400), createChange(HOUR, 0)] }, 'expired'],
  [
    { ...dayLater, timerSeconds: 86_400, timerChanges: [createChange(-HOUR, 0), createChange(HOUR, 86_400)] },
    'deleted',
  ],
  [{ ...dayLater, timerChanges: [createChange(HOUR, 0)] }, 'timer-changed'],
  [{ timerChanges: [createChange(MINUTE, 0)] }, 'deleted'],
])('evidence %j gives %s', (evidence, expected) => {
  const verdict = decideVerdict({ ...proven, ...evidence });
  expect(verdict.doubt ?? verdict.kind).toBe(expected);
});

test('a post is probed at least each minute for an hour, then less often, and last after a week', () => {
  const times = [0];
  for (let next = computeNextProbeAt(0, 0); next !== null; next = computeNextProbeAt(0, next)) times.push(next);
  const intervals = times.slice(1, -1).map((time, index) => time - times[index]);
  expect(intervals).toEqual(intervals.toSorted((a, b) => a - b));
  expect(Math.max(...intervals.filter((_, index) => times[index] < HOUR))).toBe(MINUTE);
  expect(times.at(-1)).toBe(7 * DAY);
  expect(times.length).toBeLessThan(150);
});
