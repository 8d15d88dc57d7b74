import type { FakeRequest } from './http-messages.ts';

/** Maps requests to registered values. A pattern is `METHOD /path`, where `:name` matches one path segment. */
export class Router<T> {
  readonly #exact = new Map<string, T>();
  readonly #patterns: [RegExp, T][] = [];

  add(pattern: string, value: T): void {
    if (pattern.includes('/:')) this.#patterns.push([new RegExp(`^${pattern.replace(/\/:\w+/g, '/([^/]+)')}$`), value]);
    else this.#exact.set(pattern, value);
  }

  /** Returns the registered value and the last path parameter. */
  find({ method, path }: FakeRequest): { value: T; id: string } | undefined {
    const requestLine = `${method} ${path}`;
    const exact = this.#exact.get(requestLine);
    if (exact) return { value: exact, id: '' };
    for (const [pattern, value] of this.#patterns) {
      const match = pattern.exec(requestLine);
      if (match) return { value, id: match.at(-1) ?? '' };
    }
    return undefined;
  }
}
