/** A resource that is released by `await using` or by `close()`. Releasing it again has no effect. */
export interface Closable extends AsyncDisposable {
  close(): Promise<void>;
}

export function toClosable(resource: AsyncDisposable): Closable {
  const close = async (): Promise<void> => resource[Symbol.asyncDispose]();
  return { close, [Symbol.asyncDispose]: close };
}
