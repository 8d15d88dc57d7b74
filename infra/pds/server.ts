// Two instances of the official PDS, a PLC directory and a fake AppView, on loopback. Forked with a data directory as
// its argument, it sends its parent their URLs and ends with that parent.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { join } from 'node:path';
import { envToCfg, envToSecrets, PDS } from '@atproto/pds';
import { Database, PlcServer } from '@did-plc/server';
import { startFakeAppView } from './app-view.ts';

const LOOPBACK = '127.0.0.1';

interface Service {
  app: { listen(port: number, host?: string): Server };
  start(): Promise<Server>;
}

const getPort = (server: Server): number => (server.address() as AddressInfo).port;
const generateSecret = (): string => randomBytes(32).toString('hex');

/** Both servers would listen on every interface, and neither has an option for the host. */
async function startOnLoopback(service: Service): Promise<number> {
  const listen = service.app.listen.bind(service.app);
  service.app.listen = (port) => listen(port, LOOPBACK);
  return getPort(await service.start());
}

/** The PDS writes its port into DID documents, so the port is allocated before the server starts. */
async function findFreePort(): Promise<number> {
  const probe = createServer().listen(0, LOOPBACK);
  await once(probe, 'listening');
  const port = getPort(probe);
  await once(probe.close(), 'close');
  return port;
}

const rootDirectory = process.argv[2];
if (!rootDirectory) throw new Error('Pass the data directory as the first argument.');
process.on('disconnect', () => process.exit());

const plcPort = await startOnLoopback(PlcServer.create({ db: Database.mock(), port: 0 }));
const appView = await startFakeAppView();

async function startPds(dataDirectory: string, options: Record<string, boolean>): Promise<string> {
  await mkdir(dataDirectory);
  const env = {
    hostname: 'localhost',
    port: await findFreePort(),
    devMode: true,
    // By default, accounts are registered in the public directory. With a bare IP here, sessions lose their didDoc.
    didPlcUrl: `http://localhost:${plcPort}`,
    bskyAppViewUrl: appView.url,
    bskyAppViewDid: 'did:web:appview.test',
    serviceHandleDomains: ['.test'],
    inviteRequired: false,
    dataDirectory,
    blobstoreDiskLocation: join(dataDirectory, 'blobs'),
    jwtSecret: generateSecret(),
    adminPassword: generateSecret(),
    plcRotationKeyK256PrivateKeyHex: generateSecret(),
    ...options,
  };
  const pds = await PDS.create(envToCfg(env), envToSecrets(env));
  const url = `http://${LOOPBACK}:${await startOnLoopback(pds)}`;
  pds.ctx.sequencer.on('events', (events) => appView.enqueueEvents(url, events));
  return url;
}

process.send?.({
  appViewUrl: appView.url,
  pdsUrl: await startPds(join(rootDirectory, 'default'), { enableDidDocWithSession: true }),
  // Without a DID document in its sessions, a client stays behind the proxy that it logged in through.
  limitedPdsUrl: await startPds(join(rootDirectory, 'limited'), { rateLimitsEnabled: true }),
});
