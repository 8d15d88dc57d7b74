import { lookup } from 'node:dns/promises';
import { isIP, type LookupFunction } from 'node:net';
import { getUnbracketedHostname } from '@tgmirror/base';
import { getHeader, HttpClient, type HttpResponse, isSuccessResponse, type ProxySettings } from '@tgmirror/http';
import { ACCEPT_ENCODING, decodeContent } from './content-encoding.ts';
import { isPublicAddress } from './public-address.ts';

export interface PublicWebClientOptions extends ProxySettings {
  /** Returns the IP addresses of `host`. Default: the system resolver. */
  resolve?: (host: string) => Promise<string[]>;
  /** Whether a connection to the IP address is allowed. Default: `isPublicAddress`. */
  isAllowedAddress?: (address: string) => boolean;
}

const MAX_REDIRECTS = 5;

const resolveWithSystemDns = async (host: string): Promise<string[]> =>
  (await lookup(host, { all: true })).map(({ address }) => address);

/** Fetches untrusted URLs. It prevents SSRF by connecting only to allowed IP addresses, after redirects too. */
export class PublicWebClient {
  readonly #isAllowedAddress: (address: string) => boolean;
  readonly #http: HttpClient;

  constructor({
    resolve = resolveWithSystemDns,
    isAllowedAddress = isPublicAddress,
    proxy,
    env,
  }: PublicWebClientOptions) {
    this.#isAllowedAddress = isAllowedAddress;
    this.#http = new HttpClient({ lookup: createGuardedLookup(resolve, isAllowedAddress), proxy, env });
  }

  /** Returns the successful response and its final URL. The body is decompressed, and truncated to `maxBytes`. */
  async get(
    initialUrl: string,
    request: { accept: string; maxBytes: number; signal: AbortSignal },
  ): Promise<{ url: URL; response: HttpResponse } | undefined> {
    const { accept, ...limits } = request;
    const headers = { accept, 'accept-encoding': ACCEPT_ENCODING };
    let url = new URL(initialUrl);
    for (let redirectCount = 0; redirectCount <= MAX_REDIRECTS && this.#isAllowedUrl(url); redirectCount++) {
      const response = await this.#http.send({ method: 'GET', url: url.href, headers, truncate: true, ...limits });
      if (response.kind !== 'response') break;
      if (isSuccessResponse(response)) {
        const body = await decodeContent(
          response.body,
          String(response.headers['content-encoding'] ?? ''),
          limits.maxBytes,
        );
        return { url, response: { ...response, body } };
      }
      const location = response.status < 400 && getHeader(response, 'location');
      if (!location) break;
      url = new URL(location, url);
    }
    return undefined;
  }

  close(): Promise<void> {
    return this.#http.close();
  }

  /** An IP literal bypasses the DNS lookup, so it is checked here. The URL parser has already normalized it. */
  #isAllowedUrl(url: URL): boolean {
    const { protocol } = url;
    const host = getUnbracketedHostname(url);
    return (protocol === 'https:' || protocol === 'http:') && (isIP(host) === 0 || this.#isAllowedAddress(host));
  }
}

/** The connection, or the proxy's tunnel, uses the checked addresses, so a second DNS response cannot replace them. */
function createGuardedLookup(
  resolve: (host: string) => Promise<string[]>,
  isAllowedAddress: (address: string) => boolean,
): LookupFunction {
  return (host, options, callback) => {
    const handleAddresses = (addresses: string[]): void => {
      const [firstAddress] = addresses;
      if (!firstAddress || !addresses.every((address) => isAllowedAddress(address)))
        callback(new Error(`${host} is not a public host`), []);
      else if (options.all)
        callback(
          null,
          addresses.map((address) => ({ address, family: isIP(address) })),
        );
      else callback(null, firstAddress, isIP(firstAddress));
    };
    resolve(host).then(handleAddresses, (error) => callback(error, []));
  };
}
