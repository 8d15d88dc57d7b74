import type { PostView, PublicationView, Remedy } from '@tgmirror/operations';
import type { VNode } from 'preact';
import { type Action, ActionButton } from '../ui/action-button.tsx';
import { openDialog } from '../ui/dialog.tsx';
import { formatList } from '../ui/format.ts';
import { Message } from '../ui/text.tsx';
import { runCommand } from './commands.ts';
import { ConfirmationDialog, type CopyProps, DeletionDialog, ReleaseDialog, ResolveDialog } from './post-dialogs.tsx';

type RemedyAction = (props: CopyProps) => ReturnType<Action>;

const retryCopy: RemedyAction = ({ post, copy }) => runCommand('publications.retry', post, { account: copy.account });

function createConfirmation(
  verb: string,
  consequence: string,
  run: (post: PostView, account: string) => Promise<string>,
): [string, RemedyAction] {
  const confirmRemedy: RemedyAction = ({ post, copy: { account, label } }) =>
    openDialog(
      <ConfirmationDialog
        post={post}
        title={`${verb} this post on ${label}?`}
        confirmLabel={verb}
        consequence={consequence}
        onConfirm={() => run(post, account)}
      />,
    );
  return [verb, confirmRemedy];
}

const REMEDIES: Record<Remedy, [label: string, action: RemedyAction]> = {
  retry: ['Retry', retryCopy],
  'retry-media': ['Retry media', retryCopy],
  send: ['Send now', retryCopy],
  release: ['Release all', (props) => openDialog(<ReleaseDialog {...props} />)],
  resolve: ['Resolve', (props) => openDialog(<ResolveDialog {...props} />)],
  replace: createConfirmation(
    'Replace',
    'The old post is deleted, with its likes and replies, and the newest version is posted.',
    (post, account) => runCommand('publications.replace', post, { account }),
  ),
  drop: createConfirmation('Drop', 'The unpublished parts are dropped permanently.', (post, account) =>
    runCommand('publications.resolve', post, { account, drop: true }),
  ),
  abandon: createConfirmation(
    'Drop',
    'The post is dropped permanently, and any published parts are deleted.',
    (post, account) => runCommand('publications.retract', post, { account }),
  ),
  dismiss: [
    'Dismiss',
    async ({ post, copy: { account, label } }) => {
      await runCommand('publications.dismiss', post, { account });
      return `Dismissed. The copy on ${label} stays as it is.`;
    },
  ],
};

export const hasExplanation = ({ reason, remedies }: PublicationView): boolean =>
  reason !== null || remedies.length > 0;

/** One line per reason. Accounts with the same reason share a line, unless they have remedies. */
export function ExplanationList({ post }: { post: PostView }): VNode {
  const groups = Map.groupBy(post.copies.filter(hasExplanation), ({ account, reason, remedies }) =>
    remedies.length > 0 ? `account ${account}` : `reason ${reason}`,
  );
  return (
    <>
      {[...groups].map(([key, [copy, ...others]]) => {
        const labels = copy && formatList([copy, ...others].map(({ label }) => label));
        return copy && <Explanation key={key} post={post} copy={copy} labels={labels} />;
      })}
    </>
  );
}

export function Explanation({ post, copy, labels }: CopyProps & { labels?: string }): VNode {
  const { reason, retry_at, remedies, needs_attention, status } = copy;
  return (
    <div class="explanation" data-tone={needs_attention ? (status === 'failed' ? 'error' : 'warning') : undefined}>
      <p>
        {labels && !reason?.startsWith(`${labels} `) && <strong>{labels}: </strong>}
        <Message text={reason ?? ''} />
        {retry_at && <Message text={` Next attempt: ${retry_at}.`} />}
      </p>
      {remedies.length > 0 && (
        <div class="remedies">
          {remedies.map((remedy) => {
            const [label, action] = REMEDIES[remedy];
            const name = `${label} on ${copy.label}`;
            return <ActionButton key={remedy} label={label} aria-label={name} action={() => action({ post, copy })} />;
          })}
        </div>
      )}
    </div>
  );
}

export function PossibleDeletion({ post }: { post: PostView }): VNode | null {
  if (!post.possible_deletion) return null;
  return (
    <div class="explanation" data-tone="warning">
      <p>
        <strong>This post may have been deleted in Telegram.</strong> {post.possible_deletion.reason}
      </p>
      <div class="remedies">
        <ActionButton label="Delete copies" action={() => openDialog(<DeletionDialog post={post} isDeleted />)} />
        <ActionButton label="Keep copies" action={() => openDialog(<DeletionDialog post={post} isDeleted={false} />)} />
      </div>
    </div>
  );
}
