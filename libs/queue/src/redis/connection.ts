import { once } from 'node:events';
import { isIP } from 'node:net';
import { getUnbracketedHostname, SECOND } from '@tgmirror/base';
import { Redis, type RedisOptions } from 'ioredis';

const RECONNECT_DELAY_MS = SECOND / 2;
const CONNECT_TIMEOUT_MS = 3 * SECOND;

/** The options of every connection to `address`, a Redis URL or a Unix socket path. */
function getCommonOptions(address: string) {
  const hostname = address.startsWith('rediss://') ? getUnbracketedHostname(new URL(address)) : undefined;
  return {
    retryStrategy: () => RECONNECT_DELAY_MS,
    connectTimeout: CONNECT_TIMEOUT_MS,
    disconnectTimeout: 0,
    keepAlive: 10 * SECOND,
    // Hosted Redis services route by SNI, which ioredis omits by default. SNI cannot hold an IP address.
    tls: hostname && isIP(hostname) === 0 ? { servername: hostname } : undefined,
  } satisfies RedisOptions;
}

/** Creates a connection whose commands fail immediately while Redis is down, and after 10 s without a response. */
export function createCommandConnection(address: string): Redis {
  return new Redis(address, {
    ...getCommonOptions(address),
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    socketTimeout: 10 * SECOND,
  });
}

export interface WorkerConnection {
  connection: Redis;
  /** Permanently closes the connection and every duplicate that BullMQ created from it. */
  end(): void;
}

/** Creates a connection whose commands wait for Redis indefinitely, as BullMQ's workers require. */
export function createWorkerConnection(address: string): WorkerConnection {
  const connections: Redis[] = [];
  let isClosed = false;

  class TrackedConnection extends Redis {
    // A worker that is closed during an outage may reconnect afterwards, which would keep the process alive.
    override connect(): Promise<void> {
      return isClosed ? Promise.reject(new Error('Connection is closed.')) : super.connect();
    }

    override duplicate(options?: RedisOptions): Redis {
      return openConnection(options?.connectionName);
    }
  }

  function openConnection(connectionName?: string): Redis {
    const connection = new TrackedConnection(address, {
      ...getCommonOptions(address),
      maxRetriesPerRequest: null,
      connectionName,
    });
    connections.push(connection);
    // The owner of the command connection reports outages.
    return connection.on('error', () => undefined);
  }

  function end(): void {
    isClosed = true;
    for (const connection of connections) connection.disconnect();
  }

  return { connection: openConnection(), end };
}

/** Resolves when `connection` is ready. Rejects if the next connection attempt fails or times out. */
export async function waitUntilReady(connection: Redis): Promise<void> {
  if (connection.status !== 'ready')
    await once(connection, 'ready', { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) });
}

/** Resolves with the value of `promise`, or with undefined if it rejects or is still pending after `timeoutMs`. */
export function withTimeout<T>(timeoutMs: number, promise: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(undefined), timeoutMs);
    promise.then(resolve, () => resolve(undefined)).finally(() => clearTimeout(timer));
  });
}
