import { parseOrThrow } from '@tgmirror/base';
import type { OperationContext } from '../context.ts';
import { findAccounts } from './account-view.ts';
import { getActivity } from './activity.ts';
import { listChoices } from './choices.ts';
import { compareRoute } from './comparison.ts';
import { type ConsoleQueryName, type ConsoleResult, consoleContracts, type ParsedConsoleInput } from './contracts.ts';
import { getOverview } from './overview.ts';
import { getPostDetail } from './post-detail.ts';
import { findPosts } from './search.ts';

const handlers: {
  [Name in ConsoleQueryName]: (
    context: OperationContext,
    input: ParsedConsoleInput<Name>,
  ) => ConsoleResult<Name> | Promise<ConsoleResult<Name>>;
} = {
  overview: getOverview,
  posts: findPosts,
  post: getPostDetail,
  accounts: findAccounts,
  activity: getActivity,
  choices: listChoices,
  comparison: compareRoute,
};

/** Validates `input` against the contract of the query `name`, then runs it. */
export async function runConsoleQuery<Name extends ConsoleQueryName>(
  context: OperationContext,
  name: Name,
  input: unknown,
): Promise<ConsoleResult<Name>> {
  return handlers[name](context, parseOrThrow(consoleContracts[name].input, input) as ParsedConsoleInput<Name>);
}
