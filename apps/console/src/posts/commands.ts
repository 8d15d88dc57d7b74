import type { OperationInput, PostView, PublicationRow } from '@tgmirror/operations';
import { RequestError, toRequestError } from '../shell/http.ts';
import { applyOperation } from '../shell/operations.ts';
import { formatKey, formatList } from '../ui/format.ts';

type CommandName = `publications.${'retry' | 'resolve' | 'replace' | 'retract' | 'dismiss'}`;

const MAX_NAMED_ACCOUNTS = 4;

/** Runs the command `name` on `post`, and returns a summary of the resulting statuses. */
export async function runCommand<Name extends CommandName>(
  name: Name,
  post: PostView,
  input: Omit<OperationInput<Name>, 'ref'>,
): Promise<string> {
  try {
    const rows = await applyOperation<CommandName>(name, { ...input, ref: post.ref });
    return describeStatuses(post, rows);
  } catch (cause) {
    const { code, message } = toRequestError(cause);
    throw new RequestError(
      code,
      message.replaceAll(post.ref, (_, index) => (index === 0 ? 'This post' : 'this post')),
    );
  }
}

export function describeStatuses({ copies }: PostView, rows: PublicationRow[]): string {
  const getLabel = ({ account }: PublicationRow): string =>
    copies.find((copy) => copy.account === account)?.label ?? account;
  const sentences = [...Map.groupBy(rows, ({ status }) => status)].map(([status, group]) => {
    const accounts = group.length > MAX_NAMED_ACCOUNTS ? `${group.length} accounts` : formatList(group.map(getLabel));
    return `${formatKey(status)} on ${accounts}.`;
  });
  return sentences.join(' ');
}
