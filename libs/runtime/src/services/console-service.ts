import {
  type ConsoleQueryName,
  type ConsoleResult,
  getThumbnail,
  type OperationContext,
  runConsoleQuery,
  type ThumbnailSelector,
} from '@tgmirror/operations';

/** The queries behind the console. */
export interface ConsoleService {
  /** Validates `input` against `consoleContracts[name]`. */
  runQuery<Name extends ConsoleQueryName>(name: Name, input: unknown): Promise<ConsoleResult<Name>>;
  /** A JPEG of one image of a post, or undefined if it has no such image or the file is unavailable. */
  getThumbnail(selector: ThumbnailSelector): Promise<Buffer | undefined>;
}

export function createConsoleService(context: OperationContext): ConsoleService {
  return {
    runQuery: (name, input) => runConsoleQuery(context, name, input),
    getThumbnail: (selector) => getThumbnail(context, selector),
  };
}
