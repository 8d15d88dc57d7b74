import { describe, expect, it } from 'vitest';
import { formatMessageLink, parseChat, parseReaction, parseRef } from '../src/index.ts';

describe('parseRef', () => {
  it.each([
    '@my_channel/42',
    'my_channel/42',
    ' @My_Channel/42\r\n',
    't.me/my_channel/42',
    'HTTPS://T.ME/My_Channel/42/',
    'http://www.telegram.me/my_channel/42',
    'https://t.me/s/my_channel/42',
    'https://t.me/my_channel/42?single',
    'https://t.me/my_channel/7/42',
    'https://t.me/my_channel/42?thread=7&t=1/2#top',
  ])('parses the public reference %j', (text) => {
    expect(parseRef(text)).toEqual({ chat: 'my_channel', messageId: 42 });
  });

  it.each(['-1001234567890/42', 't.me/c/1234567890/42', 'https://t.me/C/1234567890/7/42?single'])(
    'parses the private reference %j',
    (text) => {
      expect(parseRef(text)).toEqual({ chat: -1001234567890, messageId: 42 });
    },
  );

  it('applies the channel id offset to a short id', () => {
    expect(parseRef('t.me/c/123/4').chat).toBe(-1000000000123);
  });

  it.each(
    [
      '',
      '42',
      '@my_channel',
      '@my_channel/0',
      '@my_channel/4x',
      '@my_channel/2147483648',
      't.me/c/1234567890',
      't.me/42',
      't.me/+invite/42',
      't.me/my_channel/s/5',
      'https://example.com/my_channel/42',
      `@a${'/1'.repeat(10_000)}`,
    ].map((text) => [text.slice(0, 40), text]),
  )('rejects %j', (_, text) => {
    expect(() => parseRef(text)).toThrow(expect.objectContaining({ code: 'invalid' }));
  });

  it('rejects a link to a comment', () => {
    expect(() => parseRef('t.me/my_channel/42?comment=9')).toThrow('discussion group');
  });
});

it('parses a chat, and explains an invite link without repeating it', () => {
  expect([parseChat('@News_Room'), parseChat('-100123'), parseChat(5)]).toEqual(['news_room', -100123, 5]);
  expect(() => parseChat('t.me/+AbCdEf')).toThrow(/^(?!.*abcdef).*invite link/i);
});

it('links to channels and supergroups only', () => {
  expect(formatMessageLink({ id: -1001234567890, username: 'news' }, 4)).toBe('https://t.me/news/4');
  expect(formatMessageLink({ id: -1001234567890 }, 4)).toBe('https://t.me/c/1234567890/4');
  expect([formatMessageLink({ id: 5, username: 'person' }, 4), formatMessageLink({ id: -5 }, 4)]).toEqual([
    undefined,
    undefined,
  ]);
});

it('parseReaction ignores a variation selector, and rejects two emoji', () => {
  expect(parseReaction('\u2764\ufe0f')).toEqual({ type: 'emoji', emoji: '\u2764' });
  expect(parseReaction('👍👍')).toBeUndefined();
});
