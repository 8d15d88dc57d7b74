import { once } from 'node:events';
import { createServer } from 'node:tls';
import { createTrustedCertificate, listenOnLoopback } from '@tgmirror/http/testing';
import { expect, onTestFinished, test } from 'vitest';
import { createCommandConnection, createWorkerConnection } from '../src/redis/connection.ts';

async function startTlsServer() {
  const serverNames: unknown[] = [];
  const server = createServer(createTrustedCertificate('localhost'), (socket) => {
    serverNames.push(socket.on('error', () => undefined).servername);
  });
  return { serverNames, port: await listenOnLoopback(server) };
}

test('every kind of rediss:// connection sends the TLS server name', async () => {
  const { serverNames, port } = await startTlsServer();
  const url = `rediss://:password@localhost:${port}/1`;
  const commandConnection = createCommandConnection(url).on('error', () => undefined);
  const workerConnection = createWorkerConnection(url);
  workerConnection.connection.duplicate();
  onTestFinished(() => {
    commandConnection.disconnect();
    workerConnection.end();
  });
  await expect.poll(() => serverNames, { timeout: 5000 }).toEqual(['localhost', 'localhost', 'localhost']);
});

test('a rediss:// URL with an IP address uses TLS and verifies the certificate', async () => {
  const connection = createCommandConnection(`rediss://127.0.0.1:${(await startTlsServer()).port}`);
  onTestFinished(() => connection.disconnect());
  const [error] = await once(connection, 'error');
  expect(error.code).toBe('ERR_TLS_CERT_ALTNAME_INVALID');
});
