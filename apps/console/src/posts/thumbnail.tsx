import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Icon } from '../ui/icon.tsx';

/** Shows a placeholder if `src` is null or fails to load. */
export function Thumbnail({ src, alt = '' }: { src: string | null; alt?: string }): VNode {
  const [failedSrc, setFailedSrc] = useState<string>();
  return (
    <div class="thumbnail" title={alt || undefined}>
      <Icon name="picture" />
      {src && src !== failedSrc && <img src={src} alt={alt} loading="lazy" onError={() => setFailedSrc(src)} />}
    </div>
  );
}
