import type { ProviderName } from './provider-descriptor.ts';

/** A range of a text, as in the Bot API: `offset` and `length` count UTF-16 code units. */
export interface TransformEntity {
  type: string;
  offset: number;
  length: number;
  /** The target of a `text_link`. */
  url?: string;
  /** The programming language of a `pre`. */
  language?: string;
}

export interface TransformInput {
  text: string;
  entities: TransformEntity[];
}

export interface TransformContext {
  /** The account's name in the configuration. */
  account: string;
  provider: ProviderName;
  /** The `language` style key. */
  language?: string;
  /** 1 for the original post. Each edit increments it. */
  revision: number;
  /** The Telegram post. `date` is in Unix seconds, and `url` is absent unless the chat is public. */
  source: { chatId: number; messageId: number; date: number; url?: string };
  /** Aborts when the transform times out, or the process stops. */
  signal: AbortSignal;
}

/** `undefined` leaves the post as it is. */
export type TransformResult = { text: string; entities?: TransformEntity[] } | { skip: string } | undefined;

type Awaitable<T> = T | Promise<T>;

export type Transform = (
  input: TransformInput,
  context: TransformContext,
) => Awaitable<TransformResult> | Awaitable<void>;

/** The transforms of the loaded plugins, by name. */
export type RegisteredTransforms = ReadonlyMap<string, Transform>;
