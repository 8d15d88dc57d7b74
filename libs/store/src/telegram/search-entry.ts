import type { Message } from '@tgmirror/telegram';
import type { MessageFile } from './media.ts';
import { extractHiddenUrls, extractMessageHashtags, extractMessageText, getSenderId } from './message-content.ts';
import { toFacetToken, toIndexText } from './search-terms.ts';

/** The columns of a message in the search index. */
export interface SearchEntry {
  words: string;
  facets: string;
}

/** Creates a `toFacetToken` for `name` that caches its last result: consecutive messages mostly share their chat. */
function createPeerTokenEncoder(name: string): (id: number | undefined) => string {
  let last = { id: undefined as number | undefined, token: toFacetToken(name) };
  return (id) => {
    if (id !== last.id) last = { id, token: toFacetToken(name, id) };
    return last.token;
  };
}

const toChatToken = createPeerTokenEncoder('chat');
const toSenderToken = createPeerTokenEncoder('sender');

export function createSearchEntry(message: Message, files: MessageFile[]): SearchEntry {
  let text = extractMessageText(message) ?? '';
  let facets = `${toChatToken(message.chat.id)} ${toSenderToken(getSenderId(message))}`;
  for (const tag of extractMessageHashtags(message)) facets += ` ${toFacetToken('tag', tag)}`;
  for (const { kind, file } of files) {
    text += ` ${file.fileName ?? ''}`;
    facets += ` ${toFacetToken('media', kind)} ${toFacetToken('media', 'any')}`;
  }
  for (const url of extractHiddenUrls(message)) text += ` ${url}`;
  return { words: toIndexText(text), facets };
}
