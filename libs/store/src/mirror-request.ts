/** How a message was submitted for mirroring. Stored as JSON, in the inbox and with debounced albums. */
export interface MirrorRequest {
  /**
   * `poll` and `feed` (a webhook, `ingest --mirror`, a message that the bot sent) are live traffic. A `handover` is an
   * action or a job that names this message explicitly, so the message may be of any age.
   */
  via: 'poll' | 'feed' | 'handover';
  /** Restricts a `handover` to the accounts of this provider. */
  provider?: string;
  /** Restricts a `handover` to this account. */
  account?: string;
  mediaRequired?: boolean;
}
