import { catchUp } from '@tgmirror/operations';
import type { FakeAccount, FakeChat, FakeServer, RequestMatch } from '@tgmirror/sandbox';
import type { Message } from '@tgmirror/telegram';
import { createImages, generateWords } from '../../support/content.ts';
import type { Mirror } from '../../support/mirror.ts';
import { openMirror } from '../../support/mirror.ts';
import type { TestEnvironment } from '../../support/test-environment.ts';
import { ingestMessages } from '../../support/updates.ts';
import { WRITE_OPERATIONS } from '../fixture.ts';

const KINDS = ['create', 'album', 'edit', 'thread'] as const;
/** `recreate` is an edit that Bluesky cannot apply in place. */
type Kind = (typeof KINDS)[number] | 'recreate';

/** The text of the post that follows each case in its chat. */
export const NEXT_POST_TEXT = 'next';

const photos = await createImages(3, { width: 32, height: 24 });

/** One account with its own chat, whose next write is the one under test. */
export interface CrashCase {
  kind: Kind;
  network: FakeServer;
  account: FakeAccount;
  chat: FakeChat;
  message: Message;
  /** The expected final text and photo count. */
  text: string;
  photos: number;
  /** Matches the account's writes. The first is the one under test. */
  writes: RequestMatch;
}

export const isOnDiscord = ({ account }: Pick<CrashCase, 'account'>): boolean => account.config.provider === 'discord';

/** Prepares every kind of write on every network, on paused accounts with no stored login. */
export async function createCrashCases(environment: TestEnvironment): Promise<{ mirror: Mirror; cases: CrashCase[] }> {
  const { telegram, bluesky, mastodon, x, discord } = environment.sandbox;
  const targets = [...KINDS, 'recreate' as const].flatMap((kind) =>
    Object.entries(kind === 'recreate' ? { bluesky } : { bluesky, mastodon, x, discord }).map(([provider, network]) => {
      const account = network.addAccount(`${provider}-${kind}`);
      // Disables the networks' own deduplication, which would hide a duplicate request.
      if ('idempotency' in account.settings) account.settings.idempotency = 'ignored';
      if ('duplicateWindowMs' in account.settings) account.settings.duplicateWindowMs = 0;
      const chat = telegram.addChannel({ username: `${provider}_${kind}` });
      return { kind, network, account, chat, writes: { account, operation: WRITE_OPERATIONS } };
    }),
  );
  environment.config.accounts = Object.fromEntries(targets.map(({ account }) => [account.name, account.config]));
  environment.config.routes = targets.map(({ chat, account }) => ({ from: chat.id, to: [account.name] }));
  environment.saveConfig();

  const mirror = await openMirror(environment);
  const cases: CrashCase[] = [];
  for (const target of targets) cases.push({ ...target, ...(await PREPARE_BY_KIND[target.kind](mirror, target)) });
  await catchUp(mirror.runtime);
  await ingestMessages(mirror, ...cases.map(({ chat }) => chat.post(NEXT_POST_TEXT)));
  mirror.runtime.store.db.sqlite.exec('DELETE FROM social_logins');
  return { mirror, cases };
}

type CrashTarget = Omit<CrashCase, 'message' | 'text' | 'photos'>;

const pauseAccount = ({ call }: Mirror, { account }: CrashTarget) => call('accounts.pause', { account: account.name });

const PREPARE_BY_KIND: Record<
  Kind,
  (mirror: Mirror, target: CrashTarget) => Promise<Omit<CrashCase, keyof CrashTarget>>
> = {
  async create(mirror, target) {
    const message = target.chat.post('hello');
    await pauseAccount(mirror, target);
    await ingestMessages(mirror, message);
    return { message, text: 'hello', photos: 0 };
  },
  async album(mirror, target) {
    const parts = target.chat.postAlbum(
      photos.map((photo, index) => ({ photo, text: index === 0 ? 'pictures' : undefined })),
    );
    await pauseAccount(mirror, target);
    await ingestMessages(mirror, ...parts);
    return { message: parts[0] as Message, text: 'pictures', photos: photos.length };
  },
  async edit(mirror, target) {
    const message = target.chat.post('draft');
    await ingestMessages(mirror, message);
    await catchUp(mirror.runtime);
    await pauseAccount(mirror, target);
    await ingestMessages(mirror, target.chat.edit(message, 'corrected'));
    return { message, text: 'corrected', photos: 0 };
  },
  /** A new facet forces the re-creation. A new photo would too, but the next post can overtake a slow upload. */
  async recreate(mirror, target) {
    const text = 'corrected #news';
    const message = target.chat.post('draft');
    await ingestMessages(mirror, message);
    await catchUp(mirror.runtime);
    await pauseAccount(mirror, target);
    await ingestMessages(
      mirror,
      target.chat.edit(message, { text, entities: [{ type: 'hashtag', offset: 10, length: 5 }] }),
    );
    return { message, text: 'corrected news', photos: 0 };
  },
  /** The first part is published, and at least two parts are not. */
  async thread(mirror, target) {
    const text = generateWords('word', isOnDiscord(target) ? 600 : 170);
    const message = target.chat.post(text);
    const firstPartRequest = target.network.faults.hold(target.writes, 'after');
    await ingestMessages(mirror, message);
    await Promise.all([
      catchUp(mirror.runtime),
      firstPartRequest.arrived.then(() => pauseAccount(mirror, target)).then(firstPartRequest.release),
    ]);
    return { message, text, photos: 0 };
  },
};
