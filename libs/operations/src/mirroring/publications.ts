import { getPlainText } from '@tgmirror/post';
import { formatRef, type Message } from '@tgmirror/telegram';
import type { OperationContext } from '../context.ts';
import type { OperationResult, ParsedInput } from '../contracts/index.ts';
import type { PublicationRow } from '../contracts/publications.ts';
import { resolveChat } from '../projection/resolve.ts';
import { getMessageDetail } from '../projection/show-message.ts';
import { getMirroredMessage, listMessagePublications, resolveAccountIds } from './lookup.ts';
import { createPlaceholderRow, toPublicationRow } from './views.ts';

export function listPublications(
  context: OperationContext,
  input: ParsedInput<'publications.list'>,
): OperationResult<'publications.list'> {
  const { listing, publications, sources } = context.store.social;
  const ids = listing.listIds({
    status: input.status,
    accountIds: input.account === undefined ? undefined : resolveAccountIds(context, input.account),
    chatId: input.chat === undefined ? undefined : resolveChat(context, input.chat),
    before: input.before,
    limit: input.limit,
  });
  return ids.flatMap((id) => {
    const publication = publications.get(id);
    const source = publication && sources.get(publication.sourceId);
    return source ? [{ ...toPublicationRow(context, publication), text: getPlainText(source.post) }] : [];
  });
}

export function showPublications(
  context: OperationContext,
  { ref }: ParsedInput<'publications.show'>,
): PublicationRow[] {
  const message = getMirroredMessage(context, ref);
  const rows = listPublicationRows(context, message);
  return rows.length > 0 ? rows : explainMissingPublications(context, message, Object.keys(context.config.accounts));
}

export function showMessageWithPublications(
  context: OperationContext,
  { ref }: ParsedInput<'messages.show'>,
): OperationResult<'messages.show'> {
  const detail = getMessageDetail(context, ref);
  return { ...detail, publications: listPublicationRows(context, detail.message) };
}

export function listPublicationRows(context: OperationContext, message: Message): PublicationRow[] {
  return listMessagePublications(context, message).map((publication) => toPublicationRow(context, publication));
}

/** Returns a placeholder row for each account in `names` that states why `message` has no publication there. */
export function explainMissingPublications(
  { config, store, mirroring }: OperationContext,
  message: Message,
  names: string[],
): PublicationRow[] {
  const { chat, media_group_id: mediaGroupId } = message;
  const album = mediaGroupId && store.social.albums.find({ chatId: chat.id, mediaGroupId });
  const ref = formatRef(chat.id, message.message_id);
  return Object.entries(config.accounts)
    .filter(([account]) => names.includes(account))
    .map(([account, { provider }]) => {
      const isRouted = mirroring.routing.isRoutedTo(chat.id, account);
      if (album && (isRouted || album.requests.some((request) => request.account === account))) {
        return createPlaceholderRow({
          ref,
          account,
          provider,
          status: 'waiting',
          reason: 'The album may still receive parts.',
        });
      }
      const reason = isRouted
        ? 'The post was stored without being planned for this account. `tgmirror backfill` publishes it.'
        : 'No route leads from this chat to the account.';
      return createPlaceholderRow({ ref, account, provider, status: 'skipped', reason });
    });
}
