/** Joins `text` into one line, and replaces control characters and bidirectional overrides with U+FFFD. */
export function toPrintableLine(text: string): string {
  return text.replace(/[\t\n\r\u2028\u2029]+/g, ' ').replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '\ufffd');
}
