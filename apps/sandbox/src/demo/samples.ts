import { setTimeout as sleep } from 'node:timers/promises';
import type { Message } from '@grammyjs/types';
import { createImage } from '../sample-media.ts';
import type { DemoChannel } from './demo-channel.ts';
import type { SampleNote } from './view.ts';

const SIGNATURE = 'Subscribe to Ridge Walks | Send us your photos';

/** The route's keys that the samples demonstrate. */
export const SAMPLE_RULES = { exclude: [{ text: '#ad' }], replace: [{ find: SIGNATURE, with: '' }] };

const formatAnnouncement = (time: string): string =>
  `The ridge trail opens on Saturday at ${time}. Route and map: https://example.com/ridge #hiking`;

const LONG_POST = [
  'A note for first-timers. The loop is fourteen kilometres with six hundred metres of climb, and most walkers are ' +
    'back at the car park within five hours. The only water is the spring below the second cairn, so fill up there.',
  'Above the tree line the weather turns quickly. If cloud comes over the pass, take the lower path by the lake: it ' +
    'adds twenty minutes and is marked all the way. Phones lose signal after the footbridge, so save the map first.',
  'Dogs are welcome on a lead. Please close every gate behind you, and carry out whatever you carry in.',
].join('\n\n');

const NOTES = {
  correction: {
    title: 'Correction',
    description: 'The fare was edited after X’s edit window had closed, so X gets a correction as a reply.',
  },
  deletion: {
    title: 'Deletion',
    description:
      'Telegram does not tell bots about deletions. tgmirror’s probe found this one, and retracts the copies.',
  },
  edit: { title: 'Edit', description: 'The time was edited from 9:00 to 8:30, and each copy follows.' },
  thread: { title: 'Thread', description: 'A post that is too long for a network becomes a thread there.' },
  signature: { title: 'Signature rule', description: 'A replace rule removes the channel’s signature from each copy.' },
  advert: { title: 'Advert rule', description: 'An exclude rule skips every post that contains #ad.' },
} satisfies Record<string, SampleNote>;

function postSample(channel: DemoChannel, text: string, note: SampleNote): Message {
  const message = channel.chat.post(text);
  channel.sampleNotes.set(message.message_id, note);
  return message;
}

/**
 * Posts a text with a link and a hashtag, a long post, a photo and an album, `pauseMs` apart, and then edits the
 * first. Resolves with the channel's messages once the edit is queued.
 */
export async function postSamples(channel: DemoChannel, { pauseMs = 700 } = {}): Promise<Message[]> {
  const { chat } = channel;
  const [singlePhoto, ...albumPhotos] = await Promise.all(
    [20, 205, 150, 275].map((hue) => createImage({ width: 960, height: 640, hue })),
  );
  const firstMessage = postSample(channel, formatAnnouncement('9:00'), NOTES.edit);
  const steps = [
    () => postSample(channel, LONG_POST, NOTES.thread),
    () => chat.post({ photo: singlePhoto, text: 'First light from the top.\nAlt: The sun rises over dark hills' }),
    () =>
      chat.postAlbum(albumPhotos.map((photo, index) => ({ photo, text: index ? '' : 'Three views from the loop' }))),
    () => chat.edit(firstMessage, formatAnnouncement('8:30')),
  ];
  for (const step of steps) {
    await sleep(pauseMs);
    step();
  }
  return chat.listMessages();
}

/** Posts one sample for each of `SAMPLE_RULES`. */
export function postRuleSamples(channel: DemoChannel): void {
  postSample(channel, 'Trail shoes are 20% off at Summit Sports this week. #ad', NOTES.advert);
  postSample(channel, `The footbridge is repaired, and the lake path is open again.\n\n${SIGNATURE}`, NOTES.signature);
}

/** An action in the channel, some time before the demo starts. */
export interface HistoryStep {
  secondsAgo: number;
  run(): void;
}

/**
 * The samples that need minutes of real time, oldest first. tgmirror must do all that is due after each step. The edit's
 * debounce of 30 s and the deletion's recheck after 5 s then end a few seconds after the demo starts.
 */
export function createSampleHistory(channel: DemoChannel): HistoryStep[] {
  const formatFare = (fare: string): string => `The shuttle bus to the trailhead costs ${fare} each way.`;
  let correctedId = 0;
  let deletedId = 0;
  return [
    {
      secondsAgo: 3600,
      run() {
        correctedId = postSample(channel, formatFare('€14'), NOTES.correction).message_id;
      },
    },
    {
      secondsAgo: 60,
      run() {
        deletedId = postSample(channel, 'Sam, the key is under the mat. Wrong chat?', NOTES.deletion).message_id;
      },
    },
    { secondsAgo: 30, run: () => channel.chat.edit(correctedId, formatFare('€4')) },
    { secondsAgo: 5, run: () => channel.deletePost(deletedId) },
  ];
}
