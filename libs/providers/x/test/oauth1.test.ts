import { createHmac } from 'node:crypto';
import * as fc from 'fast-check';
import OAuth from 'oauth-1.0a';
import { expect, test } from 'vitest';
import { signRequest } from '../src/oauth1.ts';

const word = fc.string({ unit: 'grapheme', minLength: 1, maxLength: 12 });
const keys = fc.record({ api_key: word, api_secret: word, access_token: word, access_secret: word });
const query = fc.dictionary(fc.constantFrom('tweet.fields', 'max_results', 'oauth', 'start_time', 'z'), fc.string());

test('signs as the oauth-1.0a package does', async () => {
  const property = fc.property(keys, query, fc.constantFrom('GET', 'POST', 'DELETE'), (secrets, data, method) => {
    const url = 'https://api.example/2/users/1/tweets';
    const peer = new OAuth({
      consumer: { key: secrets.api_key, secret: secrets.api_secret },
      signature_method: 'HMAC-SHA1',
      hash_function: (base, key) => createHmac('sha1', key).update(base).digest('base64'),
    });
    Object.assign(peer, { getNonce: () => 'once', getTimeStamp: () => 1_780_000_000 });
    const signed = peer.authorize({ method, url, data }, { key: secrets.access_token, secret: secrets.access_secret });
    const parseHeaderFields = (header: string): string[] => header.slice('OAuth '.length).split(', ').sort();
    expect(parseHeaderFields(signRequest({ method, url, query: data }, secrets, 'once', 1_780_000_000_999))).toEqual(
      parseHeaderFields(peer.toHeader(signed).Authorization),
    );
  });
  await fc.assert(property, { seed: 1 });
});
