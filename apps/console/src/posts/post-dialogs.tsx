import type { PostView, PublicationView } from '@tgmirror/operations';
import type { TargetedInputEvent, VNode } from 'preact';
import { applyOperation } from '../shell/operations.ts';
import { Dialog } from '../ui/dialog.tsx';
import { CheckboxOption, RadioOption, readText } from '../ui/fields.tsx';
import { formatCount, formatList } from '../ui/format.ts';
import { describeStatuses, runCommand } from './commands.ts';

export interface CopyProps {
  post: PostView;
  copy: PublicationView;
}

function Quote({ post: { excerpt, media } }: { post: PostView }): VNode {
  return <blockquote dir="auto">{excerpt.map(({ text }) => text).join('') || formatList(media)}</blockquote>;
}

interface ConfirmationProps {
  post: PostView;
  title: string;
  confirmLabel: string;
  consequence: string;
  onConfirm(): Promise<string>;
}

export function ConfirmationDialog({ post, consequence, ...props }: ConfirmationProps): VNode {
  return (
    <Dialog {...props} isDestructive>
      <Quote post={post} />
      <p>{consequence}</p>
    </Dialog>
  );
}

export function ResolveDialog({ post, copy: { account, label, reason } }: CopyProps): VNode {
  async function resolvePost(fields: FormData): Promise<string> {
    const choice = readText(fields, 'choice');
    if (choice !== 'url') return runCommand('publications.resolve', post, { account, [choice]: true });
    const url = readText(fields, 'url').match(/\S+/g);
    if (!url) throw new Error(`Paste the URL of the post on ${label}.`);
    return runCommand('publications.resolve', post, { account, url, yes: fields.has('yes') });
  }

  function selectUrlOption({ currentTarget }: TargetedInputEvent<HTMLTextAreaElement>): void {
    const choices = currentTarget.form?.elements.namedItem('choice');
    if (choices instanceof RadioNodeList) choices.value = 'url';
  }
  return (
    <Dialog title={`Is this post on ${label}?`} confirmLabel="Resolve" onConfirm={resolvePost}>
      <Quote post={post} />
      <p>{reason} Check the account, then choose.</p>
      <RadioOption
        value="url"
        title="The post exists"
        description="Paste the URL. For a thread, enter one URL per line, up to the last part that exists."
      />
      <div class="choice-details">
        <textarea name="url" rows={2} placeholder="https://…" aria-label="URL" onInput={selectUrlOption} />
        <CheckboxOption name="yes" title="Link it even if its text differs" />
      </div>
      <RadioOption value="resend" title="The post is missing: send it again" />
      <RadioOption value="drop" title="Drop the post" description="The post is never retried." />
    </Dialog>
  );
}

export function ReleaseDialog({ copy: { account, label } }: CopyProps): VNode {
  async function releasePosts(fields: FormData): Promise<string> {
    const drop = readText(fields, 'choice') === 'drop';
    const { released, dropped } = await applyOperation('publications.release', { account, drop });
    return drop ? `Dropped ${formatCount(dropped, 'post')}.` : `Released ${formatCount(released, 'post')}.`;
  }
  return (
    <Dialog title={`Release the stale posts on ${label}?`} confirmLabel="Confirm" onConfirm={releasePosts}>
      <p>This applies to every post that is held on this account because it waited too long.</p>
      <RadioOption value="send" title="Send them all" description="The posts are published in order." isDefault />
      <RadioOption value="drop" title="Drop them all" description="The posts are dropped permanently." />
    </Dialog>
  );
}

export function RetractDialog({ post }: { post: PostView }): VNode {
  const copies = post.copies.filter(({ retractable }) => retractable);
  const retractPost = (fields: FormData): Promise<string> =>
    runCommand('publications.retract', post, { account: readText(fields, 'choice') || undefined });
  return (
    <Dialog title="Retract this post?" confirmLabel="Retract" isDestructive onConfirm={retractPost}>
      <Quote post={post} />
      <p>The mirrored posts are deleted, and the post is never mirrored again. The original stays in Telegram.</p>
      {copies.length > 1 && (
        <>
          <RadioOption value="" title="Everywhere" isDefault />
          {copies.map(({ account, label }) => (
            <RadioOption key={account} value={account} title={`Only on ${label}`} />
          ))}
        </>
      )}
    </Dialog>
  );
}

/** Decides a possible deletion, or all those of its chat. */
export function DeletionDialog({ post, isDeleted }: { post: PostView; isDeleted: boolean }): VNode {
  const chatCount = post.possible_deletion?.chat_count ?? 1;

  async function decideDeletion(fields: FormData): Promise<string> {
    const selector = readText(fields, 'choice') === 'chat' ? { chat: post.chat_id } : { ref: post.ref };
    const { posts, publications } = await applyOperation(`deletions.${isDeleted ? 'confirm' : 'dismiss'}`, selector);
    return isDeleted ? describeStatuses(post, publications) : `Kept the copies of ${formatCount(posts, 'post')}.`;
  }
  return (
    <Dialog
      title={isDeleted ? 'Delete the copies?' : 'Keep the copies?'}
      confirmLabel={isDeleted ? 'Delete' : 'Keep'}
      isDestructive={isDeleted}
      onConfirm={decideDeletion}
    >
      <Quote post={post} />
      <p>{isDeleted ? 'They are deleted permanently.' : 'They stay public, and any that are held are published.'}</p>
      {chatCount > 1 && (
        <>
          <RadioOption value="post" title="Only this post" isDefault />
          <RadioOption value="chat" title={`All ${chatCount} missing posts of ${post.chat}`} />
        </>
      )}
    </Dialog>
  );
}
