import { getLoginKey, hashCredentials, parseConfig } from '@tgmirror/config';
import { expect, test } from 'vitest';
import { PROVIDERS } from '../src/providers.ts';

// Existing stores contain these digests. A change would detach accounts from their posts and logins.
test.for([
  [
    { provider: 'bluesky', identifier: 'a.example', password: 'open-sesame' },
    'yeB1ATdUqVv62XqHH_4ALD',
    'yeB1ATdUqVv62XqHH_4ALD',
  ],
  [
    { provider: 'mastodon', url: 'https://m.example', access_token: 'token' },
    '5h723xJEOpIdepIuoUtYqa',
    '5h723xJEOpIdepIuoUtYqa',
  ],
  [
    { provider: 'x', api_key: 'a', api_secret: 'b', access_token: 'c', access_secret: 'd' },
    'S5jinoarLCrmHnfWLQui6b',
    'S5jinoarLCrmHnfWLQui6b',
  ],
  [{ provider: 'x', client_id: 'id', client_secret: 'secret' }, 'xHmdShHLt_xBZuQqUl0Y8W', 'StZpsy-lso0xH3JjpFg_Cg'],
  [
    { provider: 'x', client_id: 'id', api_key: 'a', api_secret: 'b', access_token: 'c', access_secret: 'd' },
    'GAYCBb_KblSpGuQqN2DO2k',
    'StZpsy-lso0xH3JjpFg_Cg',
  ],
  [{ provider: 'x', oauth2_access_token: 'token' }, 'dBVCoc7cBVMpVGVMeB2USN', 'dBVCoc7cBVMpVGVMeB2USN'],
])('the credentials digest and login key of %j are stable', ([input, digest, loginKey]) => {
  const { news } = parseConfig({ accounts: { news: input } }, { baseDir: '/', providers: PROVIDERS }).accounts;
  expect({ digest: hashCredentials(news, 'news'), loginKey: getLoginKey(news, 'news') }).toEqual({ digest, loginKey });
});
