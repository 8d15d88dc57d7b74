import type { VNode } from 'preact';

const PATHS = {
  check: 'm3 8.5 3.3 3.3L13 4.6',
  clock: 'M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8M8 4.8V8l2.2 1.5',
  alert: 'M8 2 1.6 13.5h12.8zM8 6.5v3M8 11.5v.1',
  cross: 'm4 4 8 8m0-8-8 8',
  pause: 'M5.5 3.5v9m5-9v9',
  dash: 'M4 8h8',
  undo: 'M6 3 3 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H6',
  picture: 'M2 3h12v10H2zm0 8 4-4 4 4 2-2 2 2',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
