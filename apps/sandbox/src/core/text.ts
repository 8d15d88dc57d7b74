const segmenter = new Intl.Segmenter();

/** Whether `text` has more than `limit` graphemes. Skips segmentation if `text.length` is within `limit`. */
export function exceedsGraphemes(text: string, limit: number): boolean {
  return text.length > limit && [...segmenter.segment(text)].length > limit;
}

/** Escapes the three characters that Mastodon and X escape in a post's text. */
export function escapeHtml(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
