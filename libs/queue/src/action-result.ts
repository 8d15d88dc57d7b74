import type { ProviderName } from '@tgmirror/config';

export type PublicationStatus = 'waiting' | 'published' | 'outdated' | 'held' | 'failed' | 'skipped' | 'retracted';

/** The state of one post on one account. */
export interface PublicationResult {
  ref: string;
  account: string;
  provider: ProviderName;
  status: PublicationStatus;
  reason: string | null;
  urls: string[];
}

/** A file that was omitted from a published post. */
export interface MediaOmission {
  account: string;
  what: string;
  reason: string;
}

/** The result of every action and of a producer's job. */
export interface ActionResult {
  action: string;
  status: string;
  reason: string | null;
  source_key: string | null;
  source_version: string | null;
  publications: PublicationResult[];
  media_omissions: MediaOmission[];
}
