import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { systemClock } from '@tgmirror/base';
import { Redis } from 'ioredis';

/** A real Redis server on loopback for one test file, without persistence. */
export interface TestRedis {
  /** Unchanged by `stop` and `start`. */
  readonly url: string;
  /** Must be called when the test ends. */
  stop(): Promise<void>;
  /** Restarts a stopped server with no data. */
  start(): Promise<void>;
  flush(): Promise<void>;
}

type StopFunction = () => Promise<unknown>;

/** Starts a container if a Docker engine responds, otherwise the server on PATH. */
export async function startRedis(): Promise<TestRedis> {
  const port = await findFreePort();
  const url = `redis://127.0.0.1:${port}`;
  const launch = spawnSync('docker', ['version'], { timeout: 5000 }).status === 0 ? launchContainer : launchServer;
  let stop: StopFunction | undefined = await launch(port);
  return {
    url,
    async stop() {
      await stop?.();
      stop = undefined;
    },
    async start() {
      stop ??= await launch(port);
    },
    async flush() {
      const client = new Redis(url);
      await client.flushall().finally(() => client.disconnect());
    },
  };
}

async function launchContainer(port: number): Promise<StopFunction> {
  const { RedisContainer } = await import('@testcontainers/redis');
  const container = await new RedisContainer('redis:7-alpine')
    .withExposedPorts({ container: 6379, host: port })
    .start();
  return () => container.stop();
}

async function launchServer(port: number): Promise<StopFunction> {
  // The shell kills the server when its standard input closes, so that a crashed test leaves no orphan process.
  const script = `"$(command -v redis-server || command -v valkey-server)" "$@" & read _; kill -9 $!; wait`;
  const flags = ['--port', String(port), '--bind', '127.0.0.1', '--save', '', '--hz', '100'];
  const shell = spawn('/bin/sh', ['-c', script, 'sh', ...flags], { cwd: tmpdir(), stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(shell, 'exit');
  const stop = (): Promise<unknown> => {
    shell.stdin.destroy();
    return exited;
  };
  const timeoutController = new AbortController();
  const isReady = await Promise.race([
    new Promise((resolve) => shell.stdout.on('data', (text) => /ready to accept/i.test(text) && resolve(true))),
    systemClock.sleep(10_000, timeoutController.signal),
  ]);
  timeoutController.abort();
  if (isReady) return stop;
  await stop();
  throw new Error('Redis did not start; run `npm test`, which installs it or prints the install command');
}

export async function findFreePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
