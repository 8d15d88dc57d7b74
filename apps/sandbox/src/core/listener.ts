import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';

const KEEP_ALIVE_MS = 120_000;

/** An HTTP server on loopback that keeps its port when it is closed and opened again. */
export class Listener {
  readonly #server: Server;
  #port: number;

  constructor(handle: RequestListener, port = 0) {
    this.#server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, handle);
    this.#port = port;
  }

  get url(): string {
    return `http://127.0.0.1:${this.#port}`;
  }

  async open(): Promise<void> {
    if (this.#server.listening) return;
    await once(this.#server.listen({ host: '127.0.0.1', port: this.#port, backlog: 4096 }), 'listening');
    this.#port = (this.#server.address() as AddressInfo).port;
  }

  async close(): Promise<void> {
    if (!this.#server.listening) return;
    const closed = once(this.#server.close(), 'close');
    this.#server.closeAllConnections();
    await closed;
  }
}
