import type { Notice } from '@tgmirror/operations';
import type { VNode } from 'preact';
import { ActionButton } from '../ui/action-button.tsx';
import { Banner } from '../ui/banner.tsx';
import { formatCount } from '../ui/format.ts';
import { Message, Time } from '../ui/text.tsx';
import type { RequestError } from './http.ts';
import { applyOperation, describeReload } from './operations.ts';
import { connectionProblem } from './polling.ts';
import { formatUrl, useUrl } from './router.tsx';
import { useStore } from './store.ts';

const REMEDIES: Record<NonNullable<Notice['remedy']>, { label: string; action(): Promise<string> }> = {
  'resume-intake': {
    label: 'Resume polling',
    action: () => applyOperation('intake.resume', {}).then(() => 'Polling is resumed.'),
  },
  'retry-updates': { label: 'Retry', action: retryUpdates },
  reload: { label: 'Reload', action: async () => describeReload('Reloaded.', await applyOperation('reload', {})) },
};

async function retryUpdates(): Promise<string> {
  const parked = (await applyOperation('updates.retry', {})).filter(({ status }) => status === 'parked');
  return parked[0]
    ? `Still parked: ${formatCount(parked.length, 'update')}. ${parked[0].error}`
    : 'No updates are parked now.';
}

export function NoticeList({ notices }: { notices: Notice[] }): VNode {
  return (
    <div id="notices" role="status">
      {notices.map(({ title, text, remedy }) => (
        <Banner key={title + text} title={title} button={remedy && <ActionButton {...REMEDIES[remedy]} />}>
          <Message text={text} />
        </Banner>
      ))}
    </div>
  );
}

export function ConnectionNotice({ overviewError }: { overviewError: RequestError | undefined }): VNode {
  const problem = useStore(connectionProblem);
  const { pathname, search } = useUrl();
  const loginLink = <a href={formatUrl('/login', { next: pathname + search })}>Log in again</a>;
  return (
    <div id="connection" role="alert">
      {problem ? (
        <Banner title="Connection lost" tone="error">
          {problem.error.message} Last updated at <Time iso={problem.since} />.{' '}
          {problem.error.code === 'unauthorized' ? loginLink : 'Retrying…'}
        </Banner>
      ) : (
        overviewError && (
          <Banner title="The status cannot be read" tone="error">
            <Message text={overviewError.message} />
          </Banner>
        )
      )}
    </div>
  );
}
