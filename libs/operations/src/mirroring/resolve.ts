import { SECOND, toPrintableLine, UserError } from '@tgmirror/base';
import { selectStyle } from '@tgmirror/planning';
import { type Format, truncateText } from '@tgmirror/post';
import {
  computeDesiredState,
  type DesiredPart,
  EMPTY_REMOTE_STATE,
  isCommandAvailable,
  type LinkInput,
  type PartLink,
  planLinks,
} from '@tgmirror/publication';
import type { Publication, Transaction } from '@tgmirror/store';
import type { OperationContext } from '../context.ts';
import type { ParsedInput } from '../contracts/index.ts';
import type { PublicationRow } from '../contracts/publications.ts';
import { createCommandConflict, runPublicationCommand } from './commands.ts';
import { getMirroredMessage, listMessagePublications } from './lookup.ts';
import { unwrapProviderOutcome } from './provider-outcome.ts';
import { addTransformResult } from './transformed-state.ts';
import { toPublicationRow } from './views.ts';

const REQUIREMENT = 'held publication';
const MAX_EXCERPT_LENGTH = 120;

export async function resolveHeldPost(
  context: OperationContext,
  input: ParsedInput<'publications.resolve'>,
): Promise<PublicationRow[]> {
  const publications = listMessagePublications(context, getMirroredMessage(context, input.ref), input.account);
  const held = publications.filter((publication) => isCommandAvailable(publication, 'link'));
  const names = held.map((publication) => toPublicationRow(context, publication).account);
  if (names.length > 1 && !input.drop) {
    throw new UserError('conflict', `${input.ref} is held on ${names.join(' and ')}. Set account to one of them.`);
  }
  if (!input.url) return runPublicationCommand(context, input, REQUIREMENT, { name: input.drop ? 'drop' : 'resend' });
  const [publication] = held;
  const [account] = names;
  if (!publication || !account) throw createCommandConflict(context, input.ref, REQUIREMENT, publications);
  const linkInput = await loadLinkInput(context, publication, account, [input.url].flat());
  // Checked inside the transaction, whose rollback undoes the command, against the row as it was before it.
  return runPublicationCommand(context, input, REQUIREMENT, { name: 'link', ...linkInput }, (transaction, current) => {
    const links = listLinks(current, linkInput);
    recordRemoteIds(transaction, current, links);
    if (!input.yes) requireSameText(input.ref, links);
  });
}

/** Looks up `urls`, and renders the post to compare them with. Throws if they cannot be parts of `publication`. */
async function loadLinkInput(
  context: OperationContext,
  publication: Publication,
  account: string,
  urls: string[],
): Promise<LinkInput> {
  const { provider } = await context.mirroring.publishers.get(account);
  const posts: LinkInput['posts'] = [];
  for (const url of urls) {
    const { own, parent, text } = unwrapProviderOutcome(await provider.locatePost(url));
    if (!own) throw new UserError('invalid', `${url} is not a post of the account ${account}.`);
    posts.push({ remotePost: parent, text });
  }
  const desiredParts = await renderParts(
    context,
    publication,
    account,
    unwrapProviderOutcome(await provider.getFormat()),
  );
  const linkInput = { posts, desiredParts, capabilities: provider.capabilities };
  listLinks(publication, linkInput);
  return linkInput;
}

async function renderParts(
  context: OperationContext,
  publication: Publication,
  account: string,
  format: Format,
): Promise<DesiredPart[]> {
  const { store, mirroring } = context;
  const { sourceId, chatId, accountId, revision, remoteState, attempt } = publication;
  const post = store.social.sources.get(sourceId)?.post;
  if (!post) return [];
  const style = selectStyle(post, mirroring.routing.getTarget(chatId, accountId), false);
  // The posts exist already, so the present time must not make them late.
  const sentAt = attempt?.startedAt ?? post.date * SECOND;
  const incompleteState = { ...(remoteState ?? EMPTY_REMOTE_STATE), complete: undefined };
  const task = { intent: 'publish', revision, post, style } as const;
  const transformedState = await addTransformResult(context, account, task, incompleteState, format);
  if ('reason' in transformedState) throw new UserError('unavailable', transformedState.reason);
  const desiredState = computeDesiredState(task, transformedState, format, sentAt);
  return 'parts' in desiredState ? desiredState.parts : [];
}

function listLinks(publication: Publication, linkInput: LinkInput): PartLink[] {
  const plan = planLinks(publication, linkInput);
  if (plan.kind === 'invalid') throw new UserError('invalid', plan.reason);
  return plan.links;
}

/** A later edit or retraction changes the linked posts, so one that may be unrelated needs a confirmation. */
function requireSameText(ref: string, links: PartLink[]): void {
  const mismatches = links.filter(({ isSameText }) => !isSameText);
  if (mismatches.length === 0) return;
  const comparison = mismatches
    .map(({ index, remotePost, text, expected }) => {
      const subject = index > 0 || links.length > 1 ? `part ${index + 1} of ${ref}` : ref;
      return `${remotePost.url} has ${describeText(text)}, and ${subject} has ${describeText(expected.part.text)}.`;
    })
    .join(' ');
  const advice =
    'A later edit or retraction would change or delete that post. If it is the right one, set yes (--yes).';
  throw new UserError('conflict', `${comparison} ${advice}`, { text_mismatch: comparison });
}

const describeText = (text: string): string =>
  text ? `the text "${toPrintableLine(truncateText(text, MAX_EXCERPT_LENGTH))}"` : 'no text to compare';

/** Throws if another publication has recorded the post of one of `links`. */
function recordRemoteIds({ social }: Transaction, { id, accountId }: Publication, links: PartLink[]): void {
  for (const { remotePost } of links) {
    if ((social.attempts.findPublicationId(accountId, remotePost.id) ?? id) !== id) {
      throw new UserError('conflict', `${remotePost.url} is already recorded as the copy of another post.`);
    }
    social.attempts.recordRemoteId({ publicationId: id, accountId }, remotePost.id);
  }
}
