import { lazy, SECOND } from '@tgmirror/base';
import { getHeader } from '@tgmirror/http';
import { readMetadata } from './image/decode.ts';
import { fitImage } from './image/fit-image.ts';
import { PublicWebClient, type PublicWebClientOptions } from './public-web-client.ts';
import type { LinkCard, MediaFile } from './types.ts';

const MAX_PAGE_BYTES = 3 * 2 ** 20;
const MAX_IMAGE_BYTES = 8 * 2 ** 20;
const MAX_IMAGE_PIXELS = 40_000_000;
const CARD_IMAGE_LIMITS = { maxBytes: 1_000_000, maxPixels: 4_000_000, mimeTypes: ['image/jpeg', 'image/png'] };

const loadOpenGraph = lazy(() => import('./open-graph.ts'));

export interface LinkCardFetcherOptions extends PublicWebClientOptions {
  /** The total timeout for the page, its redirects and its image. Default: 5 s. */
  timeoutMs?: number;
}

/** Creates link cards from pages on the public internet. The caller must call `close`. */
export class LinkCardFetcher {
  readonly #client: PublicWebClient;
  readonly #timeoutMs: number;

  constructor({ timeoutMs = 5 * SECOND, ...options }: LinkCardFetcherOptions = {}) {
    this.#client = new PublicWebClient(options);
    this.#timeoutMs = timeoutMs;
  }

  /**
   * Returns undefined if the page is unavailable or has no title. Never throws: the post is published without a card.
   */
  fetch(url: string): Promise<LinkCard | undefined> {
    return this.#fetchCard(url).catch(() => undefined);
  }

  close(): Promise<void> {
    return this.#client.close();
  }

  async #fetchCard(url: string): Promise<LinkCard | undefined> {
    const { parsePageSummary } = await loadOpenGraph();
    const signal = AbortSignal.timeout(this.#timeoutMs);
    const page = await this.#client.get(url, { accept: 'text/html', maxBytes: MAX_PAGE_BYTES, signal });
    const summary = page && parsePageSummary(page.response.body, getHeader(page.response, 'content-type'));
    if (!summary) return undefined;
    const { title, description, imageUrl } = summary;
    const image = imageUrl && (await this.#fetchImage(imageUrl, page.url, signal).catch(() => undefined));
    return { url, title, description, ...(image && { image }) };
  }

  async #fetchImage(imageUrl: string, pageUrl: URL, signal: AbortSignal): Promise<MediaFile | undefined> {
    const request = { accept: 'image/*', maxBytes: MAX_IMAGE_BYTES, signal };
    const download = await this.#client.get(new URL(imageUrl, pageUrl).href, request);
    // A body that reaches the limit was truncated. That keeps a page's head usable, but not an image.
    if (!download || download.response.body.length === MAX_IMAGE_BYTES) return undefined;
    const content = { bytes: download.response.body };
    const metadata = await readMetadata(content);
    if (!metadata || metadata.width * metadata.height > MAX_IMAGE_PIXELS) return undefined;
    const fitted = await fitImage(content, metadata, CARD_IMAGE_LIMITS);
    return fitted.kind === 'fitted' ? fitted.file : undefined;
  }
}
