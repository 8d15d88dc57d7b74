import type { ProviderName } from '@tgmirror/config';
import type { MediaLimits } from '@tgmirror/media';
import type { TextFormatting } from './post.ts';

/** A range of one part's text with the same attributes. `text` is not escaped. */
export interface MarkupSpan extends TextFormatting {
  text: string;
  spoiler?: true;
  /** Inside a block quotation. */
  quoted?: true;
  /** `text` equals `url` if the URL itself is displayed. `hasPreview`: the author chose its link preview. */
  link?: { url: string; hasPreview: boolean };
}

/** A network's rendering capabilities and limits. Rendering depends on no other network data. */
export interface Format {
  /** Picks the network's entry in a route's `mentions`. */
  provider: ProviderName;
  /** Whether `text`, together with `contentWarning`, is within the length limit of one post. */
  fits(text: string, contentWarning?: string): boolean;
  /** The length limit. With `urlLength` and `weighCharacter`, it lets a thread be planned without calling `fits`. */
  maxLength: number;
  /** The length that every URL counts as. Default: its own length. */
  urlLength?: number;
  /** The length that a code point counts as. Default: 1 for each grapheme. */
  weighCharacter?(codePoint: number): number;
  /** Whether the network finds a URL in `text`. Set only if it links domains without a scheme. */
  hasUrl?(text: string): boolean;
  /** Whether a post with a URL costs more. */
  chargesForUrls?: boolean;
  /** Whether the network shows the creation time that a post is sent with. */
  backdates?: boolean;
  /** `facets`: any text range can be a link. `inline`: the URL must appear in the text. */
  links: 'facets' | 'inline';
  /**
   * For a network with markup, whose `links` is `facets`: returns the source text of one part, with its formatting,
   * spoilers, quotations and links. It is called after the text is divided, and `fits` receives its result.
   */
  renderMarkup?(spans: MarkupSpan[]): string;
  /** Whether hashtags are plain text, so that nothing is gained by moving them to a thread's first part. */
  inertHashtags?: boolean;
  /** Whether a hashtag is linked only after white space, and a URL only without its trailing punctuation. */
  strictAutolinking?: boolean;
  /** How an unmapped Telegram mention is rendered: as a t.me link, or as text that notifies no account. */
  mentions: 'link' | 'inert';
  /** Whether posts support content warnings and sensitive media. If not, spoilers are masked or omitted. */
  contentWarnings: boolean;
  /** Whether posts support self-labels, which make the app blur their media. */
  selfLabels?: boolean;
  /** Whether each file can be hidden as a spoiler on its own. */
  spoilerFiles?: boolean;
  linkCards: boolean;
  /** The default of `link_to_original`: whether tgmirror may add links that the author did not write. */
  ownLinks: boolean;
  maxCashtags?: number;
  maxImages: number;
  /** If set, any `maxImages` files up to this total size can share a part. Default: only still images can. */
  maxMixedMediaBytes?: number;
  maxAltLength: number;
  media: MediaLimits;
}
