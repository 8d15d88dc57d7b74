// The benchmark's baseline: grammY's runner feeding crosspost, with chats in parallel and each chat in order. It stores
// nothing, and reads the tgmirror.yaml in the working directory, which the benchmark writes as JSON.
// It is JavaScript, so that Node's type stripping adds nothing to its measured start-up time and memory.
import assert from 'node:assert';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { run, sequentialize } from '@grammyjs/runner';
import { BlueskyStrategy, Client, MastodonStrategy, TwitterStrategy } from '@humanwhocodes/crosspost';
import { Bot } from 'grammy';
import { redirectToLoopback } from './loopback.js';

/**
 * @import { ImageEmbedArray } from '@humanwhocodes/crosspost'
 * @import { Message } from 'grammy/types'
 * @typedef {Record<'provider' | 'url' | 'identifier' | 'password', string> & Record<XKey, string>} Account
 * @typedef {'api_key' | 'api_secret' | 'access_token' | 'access_secret'} XKey
 * @typedef {Promise<{ data: Uint8Array }>} Download
 */

/**
 * @type {{
 *   telegram: { token: string, api_url: string },
 *   accounts: Record<string, Account>,
 *   routes: { from: string, to: string[] }[],
 *   timing?: { album_settle_ms?: number },
 * }}
 */
const { telegram, accounts, routes, timing } = JSON.parse(readFileSync('tgmirror.yaml', 'utf8'));
const albumDebounceMs = timing?.album_settle_ms ?? 2000;
redirectToLoopback(requireValue(Object.values(accounts).find(({ provider }) => provider === 'x')).url);

/** @type {<T>(value: T | undefined) => T} */
function requireValue(value) {
  assert(value !== undefined);
  return value;
}

/** @param {Account} account */
function createStrategy({ provider, url, identifier, password, ...keys }) {
  const { host } = new URL(url);
  if (provider === 'bluesky') return new BlueskyStrategy({ host, identifier, password });
  if (provider === 'mastodon') return new MastodonStrategy({ host, accessToken: keys.access_token });
  return new TwitterStrategy({
    apiConsumerKey: keys.api_key,
    apiConsumerSecret: keys.api_secret,
    accessTokenKey: keys.access_token,
    accessTokenSecret: keys.access_secret,
  });
}

const clients = new Map(
  routes.map(({ from, to }) => [
    from,
    new Client({ strategies: to.map((name) => createStrategy(requireValue(accounts[name]))) }),
  ]),
);
const bot = new Bot(telegram.token, { client: { apiRoot: telegram.api_url } });
/** @type {Map<string, { downloads: Download[], dueAt: number }>} */
const albums = new Map();

/** @param {Message} message */
async function downloadPhoto({ photo }) {
  const { file_path } = await bot.api.getFile(requireValue(photo?.at(-1)).file_id);
  const response = await fetch(`${telegram.api_url}/file/bot${telegram.token}/${file_path}`);
  return { data: new Uint8Array(await response.arrayBuffer()) };
}

/** @type {(message: Message, downloads: Download[]) => Promise<void>} */
async function publishMessage({ chat, text, caption }, downloads) {
  const images = /** @type {ImageEmbedArray} */ (await Promise.all(downloads));
  const client = requireValue(clients.get(`@${chat.username}`));
  const results = await client.post(text ?? caption ?? '', images.length > 0 ? { images } : {});
  for (const result of results) if ('reason' in result) console.error(result.name, result.reason);
}

// An album's messages are collected before the per-chat queue, and downloaded during the debounce interval.
bot.on('channel_post', ({ msg }, next) => {
  if (!msg.media_group_id) return next();
  const isFirst = !albums.has(msg.media_group_id);
  const album = albums.get(msg.media_group_id) ?? { downloads: [] };
  albums.set(msg.media_group_id, {
    downloads: [...album.downloads, downloadPhoto(msg)],
    dueAt: Date.now() + albumDebounceMs,
  });
  return isFirst ? next() : undefined;
});
bot.use(sequentialize(({ chat }) => String(chat?.id)));
bot.on('channel_post', async ({ msg }) => {
  const id = msg.media_group_id;
  if (!id) return publishMessage(msg, msg.photo ? [downloadPhoto(msg)] : []);
  const getAlbum = () => requireValue(albums.get(id));
  while (getAlbum().dueAt > Date.now()) await sleep(getAlbum().dueAt - Date.now());
  await publishMessage(msg, getAlbum().downloads);
  albums.delete(id);
});
run(bot);
