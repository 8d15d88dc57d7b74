import type { ErrorCode } from 'yaml';

const INDENT_ADVICE = 'check the indentation: keys of one section line up, and each is followed by a colon and a space';

export const QUOTE_VALUE_ADVICE = 'YAML gives the first character of this value a meaning; put the value in quotes';
export const QUOTE_HASHTAG_ADVICE =
  'an unquoted # starts a comment; write "#tag" in quotes, or put a space after a comment\'s #';

// The parser's own messages quote the text around an error, which may be a secret.
const ADVICE_BY_CODE: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: 'a backslash inside double quotes starts an escape; use single quotes',
  BAD_INDENT: INDENT_ADVICE,
  BAD_SCALAR_START: QUOTE_VALUE_ADVICE,
  BLOCK_AS_IMPLICIT_KEY: `${INDENT_ADVICE}; a value that contains ": " needs quotes`,
  DUPLICATE_KEY: 'this key appears twice in its section; keep one',
  MISSING_CHAR: 'a closing quote or bracket, a comma or a colon is missing here or just above',
  MULTILINE_IMPLICIT_KEY: INDENT_ADVICE,
  MULTIPLE_DOCS: 'a second --- starts another document; remove it',
  TAB_AS_INDENT: 'YAML forbids tabs for indentation; use spaces',
  TAG_RESOLVE_FAILED: QUOTE_VALUE_ADVICE,
};

const ADVICE_BY_LINE_PATTERN: [RegExp, string][] = [
  [/^```/, 'this line belongs to the page that the file was copied from; remove it'],
  [
    /(?:^ *|[:-])\u00a0/,
    'this line contains a no-break space, which is common in text copied from a web page; type a plain space',
  ],
  [/^ *\t/, 'YAML forbids tabs for indentation; use spaces'],
  [/(?:^|[:,[{-])\s*@\w/, 'YAML forbids an unquoted @; write "@name" in quotes'],
  [/[[{].*(?<!["'])\$\{/, `inside { } or [ ], write "\${NAME}" in quotes`],
];

/** The cause of a syntax error and its fix, inferred from `line` or else from `code`. */
export function getSyntaxAdvice(code: ErrorCode, line: string): string {
  const byLine = ADVICE_BY_LINE_PATTERN.find(([pattern]) => pattern.test(line))?.[1];
  return (
    byLine ?? ADVICE_BY_CODE[code] ?? 'this is not valid YAML; check the indentation, and quote values with punctuation'
  );
}
