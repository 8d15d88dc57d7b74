import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { FastifyReply } from 'fastify';

/** The console is compiled, so a daemon that runs from its source serves the last build too. */
export const CONSOLE_DIRECTORY: string = fileURLToPath(
  new URL(import.meta.url.endsWith('.ts') ? '../../../dist/assets/console/' : './assets/console/', import.meta.url),
);

export async function sendConsolePage(reply: FastifyReply, name: 'index' | 'login'): Promise<FastifyReply> {
  return reply.type('text/html; charset=utf-8').send(await readFile(join(CONSOLE_DIRECTORY, `${name}.html`)));
}
