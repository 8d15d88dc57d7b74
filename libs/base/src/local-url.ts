import { isIPv6 } from 'node:net';

/** Returns the URL at which this machine reaches an HTTP server that listens on `host` and `port`. */
export function getLocalUrl(host: string, port: number): string {
  const localHost = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
  return `http://${isIPv6(localHost) ? `[${localHost}]` : localHost}:${port}`;
}
