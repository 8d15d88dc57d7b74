import type { ComponentChildren, VNode } from 'preact';

interface SectionProps {
  id: string;
  title: ComponentChildren;
  /** Shown beside the title. */
  controls?: ComponentChildren;
  children: ComponentChildren;
}

/** A region whose heading receives the focus when the focused element in it is removed. */
export function Section({ id, title, controls, children }: SectionProps): VNode {
  return (
    <section id={id} aria-labelledby={`${id}-title`}>
      <header class="section-header">
        <h2 id={`${id}-title`} tabIndex={-1}>
          {title}
        </h2>
        {controls}
      </header>
      {children}
    </section>
  );
}
