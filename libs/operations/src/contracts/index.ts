import type * as z from 'zod';
import { accountContracts } from './accounts.ts';
import { type Actions, actionListContract } from './actions.ts';
import { backfillContract } from './backfill.ts';
import { botContracts } from './bot.ts';
import { configurationContracts } from './configuration.ts';
import { deletionContracts } from './deletions.ts';
import { messageContracts } from './messages.ts';
import { outboundContracts } from './outbound.ts';
import { pollingContracts } from './polling.ts';
import { previewContract } from './preview.ts';
import { publicationContracts } from './publications.ts';
import { retentionContracts } from './retention.ts';
import { suggestRulesContract } from './rules.ts';
import { statusContracts } from './status.ts';
import { updateContracts } from './updates.ts';

/** The contract of every operation, by its command's words joined with a dot. The actions are in `actions`. */
export const operations = {
  ...statusContracts,
  ...messageContracts,
  ...updateContracts,
  ...outboundContracts,
  ...botContracts,
  ...pollingContracts,
  ...publicationContracts,
  ...deletionContracts,
  ...accountContracts,
  ...configurationContracts,
  ...retentionContracts,
  preview: previewContract,
  'rules.suggest': suggestRulesContract,
  backfill: backfillContract,
  actions: actionListContract,
};

export type Operations = typeof operations;

type Contracts = Operations & Actions;

/** The name of an operation or an action. */
export type OperationName = keyof Contracts;
/** The input that a caller passes. */
export type OperationInput<Name extends OperationName> = z.input<Contracts[Name]['input']>;
/** The input that a handler receives: validated, with defaults applied. */
export type ParsedInput<Name extends OperationName> = z.output<Contracts[Name]['input']>;
export type OperationResult<Name extends OperationName> = z.output<Contracts[Name]['output']>;
