import { DAY } from '@tgmirror/base';
import type { ProviderCapabilities } from '@tgmirror/provider-sdk';
import type { DesiredPart, DesiredState } from './desired-state.ts';
import type { RemoteState, SentPart } from './publication.ts';

/** Re-creating a post resets its counters and can mark it as archived, which is acceptable only for a recent post. */
const RECREATE_WINDOW_MS = DAY;

export type WriteStep =
  | { op: 'create'; index: number; desired: DesiredPart }
  | { op: 'edit'; index: number; desired: DesiredPart; sent: SentPart }
  /** `desired`: the part is re-created at the same URL with this content. */
  | { op: 'delete'; index: number; desired?: DesiredPart; sent: SentPart };

/** `isOutdated`: a part is too old to re-create, so readers see an earlier version. */
export type PublishStep = WriteStep | { op: 'finish'; isOutdated: boolean };

/** Returns the next request towards `desiredState`. Parts are written first to last, and deleted last to first. */
export function getNextStep(
  desiredState: DesiredState,
  remoteState: RemoteState,
  { editing }: ProviderCapabilities,
  now: number,
): PublishStep {
  const { offset, parts, replace } = desiredState;
  const isWithinRecreateWindow = now - (remoteState.postedAt ?? now) < RECREATE_WINDOW_MS;
  let isOutdated = false;
  for (const [partIndex, desired] of parts.entries()) {
    const index = offset + partIndex;
    const sent = remoteState.parts[index];
    // Below parts that readers see unchanged, adding or deleting parts would repeat or lose text.
    if (!sent && isOutdated) break;
    if (!sent || sent.gone) return { op: 'create', index, desired };
    if ((sent.shown ?? sent.stored) === desired.fingerprint) continue;
    const isEditable = editing !== 'recreate' || now < (sent.editableUntil ?? 0);
    if (isEditable && !replace) return { op: 'edit', index, desired, sent };
    if (editing !== 'recreate') return createDeleteLastStep(remoteState) ?? { op: 'create', index, desired };
    if (replace || isWithinRecreateWindow) return { op: 'delete', index, desired, sent };
    isOutdated = true;
  }
  const hasExtraParts = remoteState.parts.length > offset + parts.length;
  return (hasExtraParts && !isOutdated && createDeleteLastStep(remoteState)) || { op: 'finish', isOutdated };
}

function createDeleteLastStep({ parts }: RemoteState): WriteStep | undefined {
  const sent = parts.at(-1);
  return sent && { op: 'delete', index: parts.length - 1, sent };
}

/** Returns the desired parts, from thread index `fromIndex` on, that the network does not store yet. */
export function listUnsentParts(
  { offset, parts }: DesiredState,
  remoteState: RemoteState,
  fromIndex = 0,
): DesiredPart[] {
  return parts.filter((desired, partIndex) => {
    const sent = remoteState.parts[offset + partIndex];
    return offset + partIndex >= fromIndex && (sent?.gone || sent?.stored !== desired.fingerprint);
  });
}
