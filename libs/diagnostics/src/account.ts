import type { ProviderDescriptor } from '@tgmirror/config';
import type { Identity, Provider } from '@tgmirror/provider-sdk';
import {
  type CheckResult,
  createOkFinding,
  createProblemFinding,
  createWarningFinding,
  type Finding,
} from './finding.ts';

/** A warning if the network would reject an upload now. */
export async function checkUploadLimits(name: string, provider: Provider): Promise<Finding[]> {
  const outcome = await provider.checkUploads?.();
  if (!outcome || outcome.kind === 'done') return [];
  const check = `uploads ${name}`;
  if (outcome.kind === 'wait')
    return [createWarningFinding(check, outcome.reason, 'Posts with video wait until the limit resets.')];
  const fix =
    outcome.kind === 'refused'
      ? "Resolve that in the network's app. Until then, videos are replaced by their thumbnails."
      : 'The upload limits could not be checked. Check the URLs of the account, and run doctor again.';
  return [createWarningFinding(check, outcome.reason, fix)];
}

/** Checks that the account `name` can publish and read back, without posting. */
export async function checkAccount(
  name: string,
  definition: ProviderDescriptor,
  provider: Provider,
): Promise<CheckResult<Identity>> {
  const check = `account ${name}`;
  const access = await provider.checkAccess();
  const outcome = access.kind === 'done' ? await provider.getIdentity() : access;
  switch (outcome.kind) {
    case 'done':
      return {
        finding: createOkFinding(check, `The account is @${outcome.value.handle} on ${definition.label}.`),
        value: outcome.value,
      };
    case 'operator':
    case 'refused':
      return { finding: createProblemFinding(check, outcome.reason, definition.credentialsAdvice) };
    case 'wait':
      return {
        finding: createWarningFinding(
          check,
          outcome.reason,
          'The account could not be checked. Retry in a few minutes.',
        ),
      };
    default:
      return {
        finding: createProblemFinding(
          check,
          outcome.reason,
          "Check this host's network connection and the account's url, and retry.",
        ),
      };
  }
}
