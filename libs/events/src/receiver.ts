import type { Clock, Logger } from '@tgmirror/base';
import type { Config } from '@tgmirror/config';
import type { HttpClient } from '@tgmirror/http';
import type { Store } from '@tgmirror/store';
import type { EventMessage } from './event.ts';

export interface EventDeps {
  config: Config;
  store: Store;
  http: HttpClient;
  clock: Clock;
  log: Logger;
  /** Identifies this process in leases. */
  owner: string;
}

export interface DeliveryFailure {
  reason: string;
  /** The delay that the receiver requested. */
  retryAfterMs?: number;
}

/** The destination of one subscription. */
export interface Receiver {
  key: string;
  /** For logs and `status`. Holds no secret. */
  label: string;
  /** Resolves to undefined if the event was accepted. Never rejects. */
  deliver(message: EventMessage, signal: AbortSignal): Promise<DeliveryFailure | undefined>;
}
