import { isDismissible } from '@tgmirror/publication';
import type { OperationContext } from '../context.ts';
import type { ParsedInput } from '../contracts/index.ts';
import type { PublicationRow } from '../contracts/publications.ts';
import { createCommandConflict } from './commands.ts';
import { getMirroredMessage, listMessagePublications } from './lookup.ts';
import { toPublicationRow } from './views.ts';

/** Removes publications from the console's list of what needs the operator. Their status does not change. */
export function dismissPost(
  context: OperationContext,
  { ref, account }: ParsedInput<'publications.dismiss'>,
): Promise<PublicationRow[]> {
  return context.mirroring.write(({ social }) => {
    const all = listMessagePublications(context, getMirroredMessage(context, ref), account);
    const dismissible = all.filter(isDismissible);
    if (dismissible.length === 0) throw createCommandConflict(context, ref, 'outdated copy or missing media', all);
    for (const { id } of dismissible) social.publications.dismiss(id);
    return dismissible.map((publication) => toPublicationRow(context, publication));
  });
}
