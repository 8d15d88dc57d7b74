import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { getAssetsDirectory } from '@tgmirror/base';
import type { FakeResponse } from '../core/http-messages.ts';

const CONTENT_TYPES: Record<string, string> = { '.css': 'text/css', '.js': 'text/javascript' };

const readAsset = (name: string): Promise<string> => readFile(join(getAssetsDirectory('sandbox'), name), 'utf8');

/** `name` is a style sheet in `assets`, or a script that the build bundles from `page`. */
export async function serveAsset(name: string): Promise<FakeResponse> {
  const headers = { 'content-type': `${CONTENT_TYPES[extname(name)]}; charset=utf-8` };
  return { status: 200, body: await readAsset(name), headers };
}

/** Serves the page, which selects its screen by the URL. `description` is for a client that runs no script. */
export async function servePage(description = ''): Promise<FakeResponse> {
  const escaped = description.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
  return { status: 200, body: (await readAsset('index.html')).replace('%DESCRIPTION%', () => escaped) };
}
