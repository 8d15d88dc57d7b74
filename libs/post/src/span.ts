import type { MarkupSpan } from './format.ts';
import type { FacetFeature } from './part.ts';

/** A range of text as one network displays it. */
export interface Span {
  text: string;
  /** Set for a link, tag or handle, which is sent unmodified and is not split between parts. */
  atomic?: boolean;
  feature?: FacetFeature;
  /** Set for an inline URL that follows its words: their length, with the separator. */
  labelLength?: number;
  /** Set for text that a part must not consist of alone, such as a signature or the footer. */
  auxiliary?: boolean;
  /** Set only for a network with markup. */
  attributes?: Omit<MarkupSpan, 'text'>;
}
