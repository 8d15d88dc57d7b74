import { expect } from 'vitest';
import { createImages } from './content.ts';
import type { TestEnvironment } from './test-environment.ts';

const ORIGINAL_TEXTS = ['Text', 'Photo', 'Album'];
const EDITED_TEXTS = ORIGINAL_TEXTS.map((text) => `${text}, edited`);

/** Posts a text, a photo and an album, edits each, and checks every timeline. tgmirror must already be running. */
export async function runMirrorScenario({ sandbox, channel, accounts }: TestEnvironment): Promise<void> {
  const photos = await createImages(3);
  const waitForTexts = (texts: string[]) =>
    sandbox.waitFor(() => accounts.every((account) => `${account.getTexts()}` === `${texts}`));
  const posts = [
    channel.post('Text'),
    channel.post({ text: 'Photo', photo: photos[0] }),
    ...channel.postAlbum([{ photo: photos[1], text: 'Album' }, { photo: photos[2] }]).slice(0, 1),
  ];
  await waitForTexts(ORIGINAL_TEXTS);
  for (const [index, post] of posts.entries()) channel.edit(post, { text: EDITED_TEXTS[index] });
  await waitForTexts(EDITED_TEXTS);

  const creates = ORIGINAL_TEXTS.map((text) => `create ${text}`);
  const listWrites = ({ history }: TestEnvironment['accounts'][number]) =>
    history.map(({ type, text }) => (type === 'delete' ? type : `${type} ${text}`));
  for (const account of accounts) {
    expect(listWrites(account)).toEqual([...creates, ...EDITED_TEXTS.map((text) => `edit ${text}`)]);
  }
  for (const account of accounts) {
    const images = account.getTimeline().map(({ media }) => media.map(({ bytes }) => bytes));
    expect(images).toEqual([[], photos.slice(0, 1), photos.slice(1)]);
  }
}
