import type { Message } from '@tgmirror/telegram';
import type { ConvertedMessage } from './export-message.ts';

const INFERRED_ID_PREFIX = 'inferred-';
const MAX_ALBUM_PARTS = 10;

/** An export has no album ids. Inferred ids have a prefix. */
export const isInferredAlbum = (mediaGroupId: string): boolean => mediaGroupId.startsWith(INFERRED_ID_PREFIX);

/** Buffers each run of messages that may be an album, until the end of the run is known. */
export class AlbumDetector {
  albumCount = 0;
  #run: ConvertedMessage[] = [];

  /** Returns the messages that are no longer buffered. */
  add(next: ConvertedMessage): ConvertedMessage[] {
    const last = this.#run.at(-1);
    const continues = last && this.#run.length < MAX_ALBUM_PARTS && isNextAlbumPart(next.message, last.message);
    const completed = continues ? [] : this.flush();
    this.#run.push(next);
    return completed;
  }

  flush(): ConvertedMessage[] {
    const run = this.#run.splice(0);
    if (run.length < 2) return run;
    this.albumCount += 1;
    for (const { message } of run) message.media_group_id = `${INFERRED_ID_PREFIX}${run[0]?.message.message_id}`;
    return run;
  }
}

/** Photos and videos mix; documents and audio group only with their own kind. */
function getAlbumKind({ photo, video, audio, document }: Message): string | undefined {
  return ((photo ?? video) && 'visual') ?? (audio && 'audio') ?? (document && 'document');
}

function getAuthorKey({ chat, from, sender_chat, author_signature, forward_origin }: Message): string {
  return JSON.stringify([chat.id, from?.id, sender_chat?.id, author_signature, { ...forward_origin, date: 0 }]);
}

function isNextAlbumPart(next: Message, last: Message): boolean {
  return (
    getAlbumKind(next) !== undefined &&
    getAlbumKind(next) === getAlbumKind(last) &&
    next.message_id === last.message_id + 1 &&
    Math.abs(next.date - last.date) <= 1 &&
    getAuthorKey(next) === getAuthorKey(last)
  );
}
