import { selectRoute } from '@tgmirror/planning';
import type { Post } from '@tgmirror/post';
import { findVisibleContent, type SentContent, toSentContent } from '@tgmirror/publication';
import type { Publication } from '@tgmirror/store';
import type { OperationContext } from '../context.ts';
import { getMirroredMessage, resolveAccountIds } from '../mirroring/lookup.ts';
import { predictDesiredState } from '../mirroring/predict-desired-state.ts';
import { roundDollars } from '../mirroring/preview.ts';
import { getProviderColor } from './accounts.ts';
import type { ParsedConsoleInput } from './contracts.ts';
import { loadMarkupParser, toPartView } from './part-view.ts';
import { findSource, getPost, loadPublications, toMessageView, toTextRunView } from './post-view.ts';
import { toPublicationView } from './publication-view.ts';
import type { CopyDetail, PostDetail } from './schemas.ts';
import { listTimeline } from './timeline.ts';
import { createViewContext, type ViewContext } from './view-context.ts';

/** With `account`, `copies` has only that account's. */
export async function getPostDetail(
  operationContext: OperationContext,
  { ref, account }: ParsedConsoleInput<'post'>,
): Promise<PostDetail> {
  const context = createViewContext(operationContext);
  const message = getMirroredMessage(context, ref);
  const source = findSource(context, message);
  const post = getPost(context, message);
  const accountIds = account === undefined ? undefined : resolveAccountIds(context, account);
  const summaries = source ? context.store.social.console.listSummaries(source.id) : [];
  const selected = summaries.filter(({ accountId }) => accountIds?.includes(accountId) ?? true);
  return {
    post: toMessageView(context, message, { accountIds }),
    text: post.body.map((run) => toTextRunView(run)),
    copies: await Promise.all(loadPublications(context, selected, {}).map((row) => toCopyDetail(context, post, row))),
  };
}

async function toCopyDetail(context: ViewContext, post: Post, publication: Publication): Promise<CopyDetail> {
  const view = toPublicationView(context, publication);
  const account = context.store.social.accounts.get(publication.accountId);
  const { parts = [], contents: stored = [], dollars } = publication.remoteState ?? {};
  const visibleParts = parts.filter(({ gone }) => !gone);
  const isComplete = visibleParts.every((part) => findVisibleContent(part, stored));
  const contents = isComplete
    ? stored
    : [...stored, ...(await renderContents(context, post, publication, view.account))];
  const parseMarkup = await loadMarkupParser(context.config, account?.provider ?? '');
  return {
    ...view,
    color: getProviderColor(context, account?.provider ?? ''),
    handle: account?.handle ?? null,
    parts: visibleParts.map((part) => {
      const content = findVisibleContent(part, contents);
      return { url: part.copy.url, content: content ? toPartView(post, content, parseMarkup) : null };
    }),
    timeline: listTimeline(publication),
    cost_usd: dollars === undefined ? null : roundDollars(dollars),
  };
}

/** Renders `post` again, for the parts without a stored content. An equal fingerprint proves that the result is equal. */
async function renderContents(
  context: OperationContext,
  post: Post,
  publication: Publication,
  account: string,
): Promise<SentContent[]> {
  const { config, mirroring } = context;
  if (post.isErased || !Object.hasOwn(config.accounts, account)) return [];
  const format = await (await mirroring.publishers.get(account)).provider.getFormat();
  if (format.kind !== 'done') return [];
  const route = selectRoute(post, mirroring.routing.getTarget(post.chatId, publication.accountId).routes);
  // The screen refreshes, and each refresh would call a transform's service.
  const style = { ...route.style, transforms: undefined };
  const desired = await predictDesiredState(context, account, { post, style }, format.value, publication);
  const parts = 'parts' in desired ? desired.parts : [];
  return parts.map(({ part, fingerprint }) => toSentContent(part, fingerprint));
}
