import { unescape as percentDecode } from 'node:querystring';
import { registerSecret } from './secrets.ts';

/** The value of a `proxy` key that disables proxying, including the proxy of the environment variables. */
export const NO_PROXY_VALUE = 'direct';

export const PROXY_URL_ADVICE =
  'use an http://, https:// or socks5:// URL such as http://127.0.0.1:3128; percent-encode any / ? or # in its password';

export interface ProxyServer {
  protocol: 'http:' | 'https:' | 'socks5:';
  /** A host name, or an IP address without brackets. */
  hostname: string;
  port: number;
  credentials?: { username: string; password: string };
  /** The URL without credentials, for reasons and logs. */
  origin: string;
}

const PROTOCOLS = new Map<string, ProxyServer['protocol']>([
  ['http:', 'http:'],
  ['https:', 'https:'],
  ['socks5:', 'socks5:'],
  ['socks5h:', 'socks5:'],
  ['socks:', 'socks5:'],
]);
const DEFAULT_PORTS = { 'http:': 80, 'https:': 443, 'socks5:': 1080 };

/** Returns undefined unless `text` is a supported proxy URL. Registers the URL's password with `registerSecret`. */
export function parseProxyUrl(text: string): ProxyServer | undefined {
  const url = URL.parse(text);
  const protocol = PROTOCOLS.get(url?.protocol ?? '');
  // An unencoded / ? or # in a password makes the parser read a part of the credentials as the host and port.
  if (!url?.hostname || !protocol || url.pathname.length > 1 || url.search || url.hash) return undefined;
  const port = Number(url.port || DEFAULT_PORTS[protocol]);
  const credentials = { username: percentDecode(url.username), password: percentDecode(url.password) };
  registerSecret(url.password);
  registerSecret(credentials.password);
  return {
    protocol,
    hostname: getUnbracketedHostname(url),
    port,
    credentials: url.username || url.password ? credentials : undefined,
    origin: `${protocol}//${url.hostname}:${port}`,
  };
}

/** `url.hostname`, with an IPv6 address in the form that sockets accept. */
export const getUnbracketedHostname = (url: URL): string => url.hostname.replace(/^\[|\]$/g, '');
