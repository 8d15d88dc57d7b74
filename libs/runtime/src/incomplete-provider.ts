import type { Failure, Provider, ProviderCapabilities } from '@tgmirror/provider-sdk';

/** The provider of an account that lacks a configuration value. It sends nothing, and its failure pauses the account. */
export function createIncompleteProvider(capabilities: ProviderCapabilities, reason: string): Provider {
  const returnFailure = async (): Promise<Failure> => ({ kind: 'operator', reason });
  return {
    capabilities,
    getCost: () => 0,
    getFormat: returnFailure,
    getIdentity: returnFailure,
    ping: returnFailure,
    checkAccess: returnFailure,
    upload: returnFailure,
    create: returnFailure,
    edit: returnFailure,
    remove: returnFailure,
    findMatches: returnFailure,
    locatePost: returnFailure,
    like: returnFailure,
    repost: returnFailure,
  };
}
