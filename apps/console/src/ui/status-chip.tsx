import type { AccountView, PublicationView } from '@tgmirror/operations';
import type { ComponentChildren, VNode } from 'preact';
import { Icon, type IconName } from './icon.tsx';

type ChipStatus = PublicationView['status'] | AccountView['health'];

/** Colour is never the only distinction. */
const STYLES: Record<ChipStatus, [tone: string, icon: IconName]> = {
  published: ['success', 'check'],
  waiting: ['info', 'clock'],
  outdated: ['warning', 'undo'],
  held: ['warning', 'alert'],
  failed: ['error', 'cross'],
  skipped: ['none', 'dash'],
  retracted: ['none', 'undo'],
  active: ['success', 'check'],
  behind: ['warning', 'clock'],
  paused: ['warning', 'pause'],
  stopped: ['error', 'pause'],
  rate_limited: ['warning', 'clock'],
  over_budget: ['warning', 'clock'],
  outage: ['error', 'alert'],
};

export function StatusChip({ status, children }: { status: ChipStatus; children: ComponentChildren }): VNode {
  const [tone, icon] = STYLES[status];
  return (
    <span class="chip" data-tone={tone}>
      <Icon name={icon} />
      <span>{children}</span>
    </span>
  );
}
