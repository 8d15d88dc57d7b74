import type { Clock } from '@tgmirror/base';
import type { MediaFile } from '@tgmirror/media';

type Awaitable<T> = T | Promise<T>;

/** A post as readers see it. */
export interface ConformancePost {
  id: string;
  url: string;
  text: string;
  /** The `id` of its parent. */
  replyTo?: string | undefined;
  media: { kind: string; alt?: string }[];
}

export interface ConformanceAccount {
  /** Its entry under `accounts` in tgmirror.yaml. */
  config: object;
  /** Returns its posts, oldest first. */
  getTimeline(): Awaitable<ConformancePost[]>;
  /** Makes the server reject its credentials. */
  revoke(): Awaitable<void>;
  /** The ids of the posts that it has liked and reposted, if the server can tell. */
  likes?: ReadonlySet<string>;
  reposts?: ReadonlySet<string>;
}

/** A fake server of the network. The suite injects network faults itself, through the provider's `http`. */
export interface ConformanceServer {
  /** The account's handle starts with `name`. */
  addAccount(name: string): Awaitable<ConformanceAccount>;
  /** Rate-limits creates until the time `until`. Default: the suite responds 429 with `Retry-After`. */
  limitRate?(until: number): void;
  close(): Awaitable<void>;
}

/** `read-back` is `findMatches`, `lookup` is `locatePost`, and `reactions` are `like` and `repost`. */
export type OptionalFeature = 'replies' | 'images' | 'read-back' | 'lookup' | 'reactions';

export interface ConformanceOptions {
  /** Starts an empty server for one test. `clock` is the provider's, and advances only in `sleep`. */
  startServer(deps: { clock: Clock }): Awaitable<ConformanceServer>;
  /** What the network lacks. `findMatches`, `like` and `repost` must then return `refused`. */
  unsupported?: readonly OptionalFeature[];
  /** A video that the server accepts. Without one, videos are not tested. */
  video?: MediaFile;
}
