import type { AccountView, Overview } from '@tgmirror/operations';
import type { VNode } from 'preact';
import { CredentialButtons, PauseButton } from '../accounts/account-item.tsx';
import { PostItem } from '../posts/post-item.tsx';
import { formatCount } from '../ui/format.ts';
import { Icon } from '../ui/icon.tsx';
import { Section } from '../ui/section.tsx';
import { Message } from '../ui/text.tsx';

export function NeedsYou({ attention }: { attention: Overview['attention'] | undefined }): VNode {
  const badge = attention?.count ? <span class="count">{attention.count.toLocaleString()}</span> : undefined;
  return (
    <Section id="needs" title={badge ? <>Needs you {badge}</> : 'Needs you'}>
      {attention && <AttentionList {...attention} />}
    </Section>
  );
}

function AttentionList({ accounts, posts, count }: Overview['attention']): VNode {
  if (count === 0) {
    return (
      <p class="card all-clear">
        <Icon name="check" />
        Nothing needs you.
      </p>
    );
  }
  return (
    <>
      <ol class="card posts">
        {accounts.map((account) => (
          <StoppedAccount key={account.account} account={account} />
        ))}
        {posts.map((post) => (
          <PostItem key={post.ref} post={post} />
        ))}
      </ol>
      {count > accounts.length + posts.length && <p class="more muted">More appear as you resolve these.</p>}
    </>
  );
}

function StoppedAccount({ account }: { account: AccountView }): VNode {
  const { label, reason, publications } = account;
  return (
    <li class="post">
      <div class="explanation" data-tone="error">
        <p>
          <strong>{label} has stopped.</strong> <Message text={reason ?? ''} />
          {publications.waiting > 0 && ` ${formatCount(publications.waiting, 'post')} waiting.`}
        </p>
        <div class="remedies">
          <CredentialButtons account={account} />
          <PauseButton account={account} />
        </div>
      </div>
    </li>
  );
}
