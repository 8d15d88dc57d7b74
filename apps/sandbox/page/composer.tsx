import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { type ChannelPostView, getPostText } from '../src/demo/view.ts';
import { sendRequest } from './api.ts';

/** Post takes the position of Save, so it ignores the rest of a double click or tap for this long. */
const DOUBLE_CLICK_MS = 700;

interface Props {
  editedPost: ChannelPostView | undefined;
  onStopEditing(): void;
  /** `editedId` is undefined for a new post. */
  onSubmitted(editedId?: string): void;
}

/** The form for a new post or, while `editedPost` is set, for its edit. The draft is kept during an edit. */
export function Composer({ editedPost, onStopEditing, onSubmitted }: Props): JSX.Element {
  const [draft, setDraft] = useState('');
  const [images, setImages] = useState<File[]>([]);
  const [editText, setEditText] = useState('');
  const [error, setError] = useState<string>();
  const [isSending, setSending] = useState(false);
  const form = useRef<HTMLFormElement>(null);
  const textInput = useRef<HTMLTextAreaElement>(null);
  const fileInput = useRef<HTMLInputElement>(null);
  const ignoreSubmitUntil = useRef(0);

  useLayoutEffect(() => {
    setError(undefined);
    if (!editedPost) return;
    setEditText(getPostText(editedPost));
    textInput.current?.focus();
    form.current?.scrollIntoView({ block: 'nearest' });
  }, [editedPost]);

  async function sendForm(method: string, path: string, text: string, files: File[] = []): Promise<boolean> {
    const body = new FormData();
    body.append('text', text);
    for (const file of files) body.append('images[]', file);
    setError(undefined);
    setSending(true);
    const message = await sendRequest(method, path, body);
    setSending(false);
    setError(message);
    return message === undefined;
  }

  /** Clears the form before the upload, so that input during the upload starts the next draft. */
  async function postDraft(): Promise<void> {
    setDraft('');
    setImages([]);
    if (await sendForm('POST', '/posts', draft, images)) return onSubmitted();
    setDraft((typedText) => [draft, typedText].filter(Boolean).join('\n'));
    setImages((addedImages) => [...images, ...addedImages]);
  }

  /** The edit stays open if its text changed during the request. */
  async function saveEdit(id: string): Promise<void> {
    if (!(await sendForm('PUT', `/posts/${id}`, editText))) return;
    if (textInput.current?.value === editText) onStopEditing();
    onSubmitted(id);
  }

  async function submitForm(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (isSending || performance.now() < ignoreSubmitUntil.current) return;
    await (editedPost ? saveEdit(editedPost.id) : postDraft());
    if (editedPost) ignoreSubmitUntil.current = performance.now() + DOUBLE_CLICK_MS;
  }

  function handleKey({ key, ctrlKey, metaKey, repeat }: KeyboardEvent): void {
    if (key === 'Enter' && (ctrlKey || metaKey) && !repeat) form.current?.requestSubmit();
    if (key === 'Escape') onStopEditing();
  }

  function changeText(text: string): void {
    ignoreSubmitUntil.current = 0;
    (editedPost ? setEditText : setDraft)(text);
  }

  function addImages(input: HTMLInputElement): void {
    setImages([...images, ...(input.files ?? [])]);
    input.value = '';
  }

  function removeImage(file: File): void {
    setImages(images.filter((other) => other !== file));
    textInput.current?.focus();
  }

  return (
    <form id="composer" ref={form} onSubmit={submitForm} onKeyDown={handleKey} aria-busy={isSending}>
      <label for="text">{editedPost ? 'Edit post' : 'New post'}</label>
      <textarea
        id="text"
        ref={textInput}
        rows={3}
        dir="auto"
        placeholder="Try a link, a #tag or a long post"
        value={editedPost ? editText : draft}
        onInput={({ currentTarget }) => changeText(currentTarget.value)}
      />
      {!editedPost && images.length > 0 && (
        <ul id="attached" aria-label="Attached images">
          {images.map((file) => (
            <Attachment key={file} file={file} onRemove={() => removeImage(file)} />
          ))}
        </ul>
      )}
      <p class="error" role="alert">
        {error}
      </p>
      <div class="actions">
        <input
          ref={fileInput}
          type="file"
          accept="image/*"
          multiple
          hidden
          onChange={({ currentTarget }) => addImages(currentTarget)}
        />
        <button type="button" onClick={editedPost ? onStopEditing : () => fileInput.current?.click()}>
          {editedPost ? 'Cancel' : 'Add images'}
        </button>
        <button
          type="submit"
          class="primary"
          title="Ctrl+Enter"
          onClick={(event) => event.detail > 1 && event.preventDefault()}
        >
          {isSending ? 'Sending…' : editedPost ? 'Save' : 'Post'}
        </button>
      </div>
    </form>
  );
}

function Attachment({ file, onRemove }: { file: File; onRemove(): void }): JSX.Element {
  const url = useMemo(() => URL.createObjectURL(file), [file]);
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  return (
    <li>
      <button type="button" aria-label={`Remove ${file.name}`} onClick={onRemove}>
        <img src={url} alt="" />
      </button>
    </li>
  );
}
