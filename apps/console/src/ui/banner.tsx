import type { ComponentChildren, VNode } from 'preact';
import { Icon } from './icon.tsx';

interface BannerProps {
  title: string;
  tone?: 'warning' | 'error';
  button?: ComponentChildren;
  children: ComponentChildren;
}

export function Banner({ title, tone = 'warning', button, children }: BannerProps): VNode {
  return (
    <div class="notice" data-tone={tone}>
      <Icon name="alert" />
      <p>
        <strong>{title}</strong>
        {children}
      </p>
      {button}
    </div>
  );
}

/** The placeholder for an empty list. */
export function EmptyState({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <p class="card empty">
      <strong>{title}</strong>
      {children}
    </p>
  );
}
