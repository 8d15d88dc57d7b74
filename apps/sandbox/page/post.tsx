import type { ComponentChildren, JSX } from 'preact';
import { useRef } from 'preact/hooks';
import type { MediaView, PostView } from '../src/demo/view.ts';

const timeFormat = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });

export const formatTime = (isoTime: string): string => timeFormat.format(new Date(isoTime));

/** `children` end the footer. */
export function Post({ post, children }: { post: PostView; children: ComponentChildren }): JSX.Element {
  const body = (
    <>
      {post.runs.length > 0 && (
        <p class="text" dir="auto">
          {post.runs.map(({ text, href }) => (href ? <a href={href}>{text}</a> : text))}
        </p>
      )}
      {post.media.length > 0 && (
        <div class="media">
          {post.media.map((item) =>
            item.kind === 'video' ? <Video key={item.src} {...item} /> : <Image key={item.src} {...item} />,
          )}
        </div>
      )}
    </>
  );
  return (
    <article>
      {post.warning ? (
        <details>
          <summary>{post.warning}</summary>
          {body}
        </details>
      ) : (
        body
      )}
      <footer>
        <a href={post.href} title="Open this post">
          <time dateTime={post.time}>{formatTime(post.time)}</time>
        </a>
        {post.isEdited && <span class="edited">edited</span>}
        {children}
      </footer>
    </article>
  );
}

const Video = ({ src }: MediaView): JSX.Element => <video src={src} controls muted />;

/** A thumbnail, which may be cropped, and the dialog that shows the whole image. */
function Image({ src, alt }: MediaView): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  return (
    <div>
      <button type="button" class="thumbnail" title={alt} onClick={() => dialog.current?.showModal()}>
        <img src={src} alt={alt || 'Image'} />
      </button>
      <dialog ref={dialog} closedby="any" aria-label="Image">
        <form method="dialog">
          <img src={src} alt={alt || 'Image'} loading="lazy" />
          <p>{alt}</p>
          <button type="submit">Close</button>
        </form>
      </dialog>
    </div>
  );
}
