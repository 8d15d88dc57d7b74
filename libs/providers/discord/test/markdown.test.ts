import { displayContent } from '@tgmirror/sandbox';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseMarkdown } from '../src/markdown/parse.ts';
import { createEntity, renderContents, renderMessages } from './rendering.ts';

const url = 'https://example.com/a';
const link = (substring: string, target = url) => [substring, 'text_link', { url: target }];

test.each([
  ['a b c', [['b', 'bold']], 'a **b** c'],
  [
    'a b c',
    [
      ['a ', 'italic'],
      [' c', 'underline'],
    ],
    '*a* b __c__',
  ],
  ['was 10 now 5', [['10', 'strikethrough']], 'was ~~10~~ now 5'],
  ['~a~\nb', [['~a~\nb', 'strikethrough']], '~~\\~a\\~\u200b~~\n~~b~~'],
  [
    'he is dead',
    [
      ['dead', 'spoiler'],
      ['is dead', 'bold'],
    ],
    'he **is** ||**dead**||',
  ],
  [
    'a b c',
    [
      ['a b', 'bold'],
      ['b c', 'italic'],
    ],
    '**a *b*** *c*',
  ],
  ['run a_b*c', [['a_b*c', 'code']], 'run `a_b*c`'],
  ['a`b', [['a`b', 'code']], '`` a`b ``'],
  ['x\n  if (a*b) {}\ny', [['  if (a*b) {}', 'pre', { language: 'js' }]], 'x\n```js\n  if (a*b) {}\n```\ny'],
  [`curl ${url}`, [[`curl ${url}`, 'pre']], `\`\`\`\ncurl ${url}\n\`\`\``],
  ['He said: one\ntwo Then', [['one\ntwo', 'blockquote']], 'He said: \n> one\n> two\n Then'],
  ['read this', [link('this')], `read [this](${url})`],
  ['one two', [link('one'), link('two', `${url}_(b)`)], `[one](${url}) [two](<${url}_%28b%29>)`],
  ['see [1]', [link('[1]')], `see [[1]](${url})`],
  ['2*3', [link('2*3')], `2\\*3 (<${url}>)`],
  ['https://bank.com', [link('https://bank.com')], `https\\://bank.com (<${url}>)`],
  ['secret', [link('secret'), ['secret', 'spoiler']], `||[secret](<${url}>)||`],
  [`${url}_b_, ${url}`, [], `${url}_b_, <${url}>`],
  [`«${url}»`, [], `«<${url}>»`],
  ['by @some_name #a_tag', [], 'by [@some_name](<https://t.me/some_name>) #a\\_tag'],
  ['*a* _b_ ||c|| `d` \\', [], '\\*a\\* \\_b\\_ \\|\\|c\\|\\| \\`d\\` \\\\'],
  ['# a\n> b\n- c\n-# d\n7. e\nf > g - h. 1. i', [], '\\# a\n\\> b\n\\- c\n\\-# d\n7\\. e\nf > g - h. 1. i'],
  ['[a](b) <@1> <t:1> :smile: at 10:30', [], '\\[a\\]\\(b) \\<@1> \\<t:1> \\:smile: at 10:30'],
])('renders %j with %j', (text, entitySpecs, expected) => {
  const entities = entitySpecs.map((spec) => createEntity(text, ...spec));
  expect(renderContents(text, entities)).toEqual([expected]);
});

test("renders a rich message's headings and code blocks", () => {
  const blocks = [
    { type: 'heading', text: 'Title', size: 1 },
    { type: 'paragraph', text: ['Some ', { type: 'italic', text: 'words' }] },
    { type: 'pre', text: 'a * b', language: 'py' },
  ];
  expect(renderMessages([{ rich_message: { blocks } }]).parts[0].text).toBe(
    '**Title**\n\nSome *words*\n\n```py\na * b\n```',
  );
});

test('keeps formatting in place when `replace` rules and an Alt line remove text before it and within it', () => {
  const caption = 'Alt: A hill\nAD The old price was 10 today';
  const entities = [createEntity(caption, 'old price', 'bold'), createEntity(caption, '10', 'strikethrough')];
  const photo = [{ file_id: 'a', file_unique_id: 'a', width: 1, height: 1 }];
  const replace = [
    { find: 'AD', with: '' },
    { find: 'old', with: 'former' },
    { find: '10', with: '12' },
  ];
  const { parts } = renderMessages([{ photo, caption, caption_entities: entities }], { replace });
  expect(parts).toMatchObject([{ text: 'The **former price** was ~~12~~ today', media: [{ alt: 'A hill' }] }]);
});

test.each([
  ['spoiler', ['spoiler']],
  ['pre', ['codeBlock']],
  ['blockquote', ['blockQuote']],
])('continues a %s in each message of a long post', (type, styles) => {
  const text = 'One * two _ three.\n'.repeat(215).trim();
  const contents = renderContents(text, [{ type, offset: 0, length: text.length }]);
  const ranges = contents.map(displayContent);
  expect(contents).toHaveLength(3);
  expect(ranges.map((part) => part.map((range) => range.text).join('')).join('\n')).toBe(text);
  expect(new Set(ranges.flat().map((range) => range.styles.join()))).toEqual(new Set(styles));
});

test('counts markup, URLs and UTF-16 code units in the length limit', () => {
  const countParts = (text: string, entities = []) => renderContents(text, entities).length;
  const words = 'abcd '.repeat(400).slice(0, 1997);
  expect(countParts(`${words}abc`)).toBe(1);
  expect(countParts(`${words}ab*`)).toBe(2);
  expect(countParts(`${words}😀😀`)).toBe(2);
  expect(countParts(words, [{ type: 'bold', offset: 0, length: 4 }])).toBe(2);
  expect(countParts(words.slice(20), [{ type: 'text_link', offset: 0, length: 3, url }])).toBe(2);
});

test('divides a URL that is longer than a message', () => {
  const longUrl = `${url}/${'b'.repeat(2500)}`;
  const contents = renderContents('read', [{ type: 'text_link', offset: 0, length: 4, url: longUrl }]);
  expect(contents.filter(({ length }) => length > 2000)).toEqual([]);
  expect(contents.join('')).toContain('b'.repeat(2500));
});

const DISPLAYED_STYLES = {
  bold: 'strong',
  italic: 'em',
  underline: 'underline',
  strikethrough: 'strikethrough',
  spoiler: 'spoiler',
  blockquote: 'blockQuote',
};
const TOKENS = [
  ...'ab*_~|`\\[]()<>-:. \n',
  '# ',
  '-# ',
  ' ',
  ' ',
  'слово',
  '😀',
  '**',
  '||',
  '```',
  '1. ',
  '> ',
  '<@123456789012345678>',
];

const createPieces = (maxLength: number, maxRepeatCount: number) =>
  fc.array(
    fc.record({
      text: fc
        .tuple(
          fc.array(fc.constantFrom(...TOKENS), { minLength: 1, maxLength: 5 }),
          fc.integer({ min: 1, max: maxRepeatCount }),
        )
        .map(([tokens, count]) => tokens.join('').repeat(count)),
      types: fc.oneof(
        { weight: 5, arbitrary: fc.subarray(Object.keys(DISPLAYED_STYLES)) },
        { weight: 1, arbitrary: fc.constantFrom(['code'], ['pre'], ['code', 'spoiler'], ['pre', 'blockquote']) },
      ),
    }),
    { minLength: 1, maxLength },
  );

/** Returns each character other than white space, with its styles. */
const listStyledCharacters = (ranges): string[] =>
  ranges.flatMap(({ text, styles }) =>
    [...text.replace(/\s/g, '')].map((character) => `${character} ${styles.toSorted()}`),
  );

test.each([
  ['short', createPieces(6, 1), 3000],
  ['long', createPieces(12, 200), 40],
])('displays each character of any %s text with exactly its styles', async (_, arbitrary, numRuns) => {
  const styleByType = { ...DISPLAYED_STYLES, code: 'inlineCode', pre: 'codeBlock' };
  const property = fc.property(arbitrary, (pieces) => {
    let text = '';
    const entities = pieces.flatMap((piece) => {
      const offset = text.length;
      text += piece.text;
      return piece.types.map((type) => ({ type, offset, length: piece.text.length }));
    });
    const contents = renderContents(text, entities);
    const expected = pieces.map((piece) => ({ ...piece, styles: piece.types.map((type) => styleByType[type]) }));
    expect(listStyledCharacters(contents.flatMap(displayContent)), JSON.stringify(contents)).toEqual(
      listStyledCharacters(expected),
    );
    expect(contents.filter(({ length }) => length > 2000)).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns });
});

test.each([
  ['bold', { bold: true }],
  ['italic', { italic: true }],
  ['underline', { underline: true }],
  ['strikethrough', { strikethrough: true }],
  ['spoiler', { spoiler: true }],
  ['blockquote', { quoted: true }],
  ['code', { code: true }],
  ['pre', { pre: {} }],
])('parseMarkdown returns the text and the attributes of a %s entity', (type, attributes) => {
  const text = '2*3 [a](b) 🎉\n# c <@1> @everyone ||';
  const spans = parseMarkdown(renderContents(text, [createEntity(text, text, type)])[0]);
  expect(spans.map((span) => span.text).join('')).toBe(text);
  for (const span of spans.filter((span) => span.text.trim())) expect(span).toEqual({ text: span.text, ...attributes });
});
