import { BlockList, isIP } from 'node:net';
import {
  getUnbracketedHostname,
  NO_PROXY_VALUE,
  PROXY_URL_ADVICE,
  type ProxyServer,
  parseProxyUrl,
} from '@tgmirror/base';

export interface ProxySettings {
  /** A proxy URL or `direct`. It overrides `env`, including NO_PROXY. */
  proxy?: string;
  /** The source of HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY. Default: no variables. */
  env?: Record<string, string | undefined>;
}

/** An `invalid` setting fails the request: a direct connection would expose traffic that the user meant to proxy. */
export type ProxyChoice =
  { kind: 'direct' } | { kind: 'proxy'; server: ProxyServer } | { kind: 'invalid'; reason: string };

export type ProxySelector = (url: URL) => ProxyChoice;

type HostMatcher = (hostname: string, port: number) => boolean;

const DIRECT: ProxyChoice = { kind: 'direct' };

/** Parses the settings once, and returns the function that selects the proxy for a request's URL. */
export function createProxySelector({ proxy, env = {} }: ProxySettings): ProxySelector {
  if (proxy !== undefined) {
    const choice = proxy === NO_PROXY_VALUE ? DIRECT : parseChoice('proxy', proxy);
    return () => choice;
  }
  const readVariable = (name: string): string => env[name.toLowerCase()]?.trim() || env[name]?.trim() || '';
  const readChoice = (name: string): ProxyChoice | undefined => {
    const value = readVariable(name);
    return value ? parseChoice(name, value.includes('://') ? value : `http://${value}`) : undefined;
  };
  const fallback = readChoice('ALL_PROXY') ?? DIRECT;
  const httpChoice = readChoice('HTTP_PROXY') ?? fallback;
  const httpsChoice = readChoice('HTTPS_PROXY') ?? fallback;
  const exclusions = (readVariable('NO_PROXY').match(/[^\s,]+/g) ?? []).map(parseExclusion);

  return (url) => {
    const isHttps = url.protocol === 'https:';
    const choice = isHttps ? httpsChoice : httpChoice;
    if (choice === DIRECT) return DIRECT;
    const hostname = getUnbracketedHostname(url).replace(/\.$/, '');
    const port = Number(url.port || (isHttps ? 443 : 80));
    return exclusions.some((matchesHost) => matchesHost(hostname, port)) ? DIRECT : choice;
  };
}

function parseChoice(settingName: string, url: string): ProxyChoice {
  const server = parseProxyUrl(url);
  if (server) return { kind: 'proxy', server };
  return { kind: 'invalid', reason: `${settingName} is not a valid proxy URL: ${PROXY_URL_ADVICE}` };
}

/** One NO_PROXY entry: `*`, a domain with its subdomains, an IP address or a CIDR range, with an optional port. */
function parseExclusion(entry: string): HostMatcher {
  const [, host = entry, expectedPort] = /^\[(.+)\](?::(\d+))?$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry) ?? [];
  const matchesName = parseHostPattern(host.toLowerCase());
  return (hostname, port) => (expectedPort === undefined || Number(expectedPort) === port) && matchesName(hostname);
}

function parseHostPattern(pattern: string): (hostname: string) => boolean {
  if (pattern === '*') return () => true;
  const [address = '', prefix] = pattern.split('/');
  if (isIP(address) === 0) {
    const suffix = `.${pattern.replace(/^\*?\.|\.$/g, '')}`;
    return (hostname) => isIP(hostname) === 0 && `.${hostname}`.endsWith(suffix);
  }
  const maxPrefixLength = isIP(address) === 4 ? 32 : 128;
  const prefixLength = prefix === undefined ? maxPrefixLength : Number(/^\d+$/.exec(prefix)?.[0]);
  const range = new BlockList();
  if (prefixLength <= maxPrefixLength) range.addSubnet(address, prefixLength, getFamily(address));
  return (hostname) => range.check(hostname, getFamily(hostname));
}

const getFamily = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');
