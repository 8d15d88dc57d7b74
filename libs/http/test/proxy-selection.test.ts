import { expect, test } from 'vitest';
import { createProxySelector, type ProxySettings } from '../src/proxy-selection.ts';

function selectProxy(settings: ProxySettings, url: string) {
  const choice = createProxySelector(settings)(new URL(url));
  return choice.kind === 'proxy' ? choice.server.origin : choice.kind;
}

test.for([
  [{}, 'direct', 'direct'],
  [{ HTTP_PROXY: 'http://a.test:1' }, 'http://a.test:1', 'direct'],
  [{ HTTPS_PROXY: 'a.test:1' }, 'direct', 'http://a.test:1'],
  [{ HTTPS_PROXY: 'https://a.test', ALL_PROXY: 'socks5h://b.test' }, 'socks5://b.test:1080', 'https://a.test:443'],
  [{ all_proxy: 'socks://[::1]:1/', ALL_PROXY: 'http://b.test' }, 'socks5://[::1]:1', 'socks5://[::1]:1'],
  [{ http_proxy: '', HTTP_PROXY: 'http://a.test', https_proxy: ' ' }, 'http://a.test:80', 'direct'],
  [{ HTTP_PROXY: 'ftp://a.test', HTTPS_PROXY: 'http://alice:12/34@a.test' }, 'invalid', 'invalid'],
] as const)('the variables %j select %s for HTTP and %s for HTTPS', ([env, ...expected]) => {
  expect(['http://site.test', 'https://site.test'].map((url) => selectProxy({ env }, url))).toEqual(expected);
});

test.for([
  ['*', 'site.test', true],
  ['other.test, SITE.test', 'site.test.', true],
  ['site.test', 'api.site.test', true],
  ['.site.test', 'site.test', true],
  ['*.site.test', 'api.site.test', true],
  ['site.test', 'website.test', false],
  ['site.test:443', 'site.test', true],
  ['site.test:443', 'site.test:8443', false],
  ['127.0.0.1', '127.0.0.1:8081', true],
  ['0.0.1', '127.0.0.1', false],
  ['127.0.0.0/8', '127.1.2.3', true],
  ['127.0.0.0/24', '127.1.2.3', false],
  ['127.0.0.0/8', 'site.test', false],
  ['127.0.0.0/99,127.0.0.0/', '127.0.0.1', false],
  ['::1', '[::1]', true],
  ['[::1]:8081', '[::1]:8081', true],
  ['[::1]:8081', '[::1]', false],
  ['', '127.0.0.1', false],
] as const)('NO_PROXY=%s excludes %s: %s', ([NO_PROXY, host, isExcluded]) => {
  const selected = selectProxy({ env: { NO_PROXY, ALL_PROXY: 'http://a.test:1' } }, `https://${host}`);
  expect(selected).toBe(isExcluded ? 'direct' : 'http://a.test:1');
});

test('a proxy key overrides every variable', () => {
  const env = { ALL_PROXY: 'http://a.test:1', NO_PROXY: 'site.test' };
  expect(selectProxy({ env, proxy: 'http://b.test:2' }, 'https://site.test')).toBe('http://b.test:2');
  expect(selectProxy({ env, proxy: 'direct' }, 'https://other.test')).toBe('direct');
});
