import { spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, lstatSync, mkdirSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { connect } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { computeDigest, getErrorCode, getMonotonicTime, SECOND, systemClock } from '@tgmirror/base';

const MAX_SOCKET_PATH_BYTES = 100;
const START_TIMEOUT_MS = 5 * SECOND;

/** Stops the server when standard input closes, which also happens if the parent process receives SIGKILL. */
const SUPERVISOR_SCRIPT = '"$@" & server=$!; read _; kill $server; wait $server';

/** The Redis server shared by the processes of one data directory, on a Unix socket that only their user can open. */
export class PrivateRedis {
  /** The path that clients connect to: a symlink to the socket of the server that started first. */
  readonly socket: string;
  #stopOwnServer?: () => Promise<void>;
  #pendingStart?: Promise<boolean>;

  constructor(dataDir: string) {
    this.socket = join(getSocketDirectory(dataDir), 'redis.sock');
  }

  isListening(): Promise<boolean> {
    return isListening(this.socket);
  }

  /** Starts a server unless one is listening. Returns false if neither redis-server nor valkey-server is installed. */
  ensureRunning(): Promise<boolean> {
    this.#pendingStart ??= this.#startUnlessRunning().finally(() => {
      this.#pendingStart = undefined;
    });
    return this.#pendingStart;
  }

  /** Stops the server, if this process started it. */
  async stop(): Promise<void> {
    await this.#pendingStart?.catch(() => undefined);
    await this.#stopOwnServer?.();
  }

  async #startUnlessRunning(): Promise<boolean> {
    if (await this.isListening()) return true;
    await this.#stopOwnServer?.();
    const executable = findServerExecutable();
    if (!executable) return false;
    const directory = dirname(this.socket);
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    const ownSocket = join(directory, `r-${randomBytes(4).toString('hex')}`);
    const stop = await startServer(executable, ownSocket);
    this.#stopOwnServer = stop;
    if (!(await this.#claimSocketLink(ownSocket))) await stop();
    return true;
  }

  /**
   * Redis would replace a socket that is in use. Creating a symlink fails instead, so one of two concurrent starts
   * wins.
   */
  async #claimSocketLink(ownSocket: string): Promise<boolean> {
    for (;;) {
      try {
        symlinkSync(basename(ownSocket), this.socket);
        return true;
      } catch (error) {
        if (getErrorCode(error) !== 'EEXIST') throw error;
      }
      const linkChangeTime = this.#getLinkChangeTime();
      if (await this.isListening()) return false;
      if (this.#getLinkChangeTime() === linkChangeTime) rmSync(this.socket, { force: true });
    }
  }

  #getLinkChangeTime(): number | undefined {
    return lstatSync(this.socket, { throwIfNoEntry: false })?.ctimeMs;
  }
}

/** Returns `dataDir`, or a directory in /tmp named by its hash if the socket path would exceed the length limit. */
function getSocketDirectory(dataDir: string): string {
  const realPath = resolveRealPath(dataDir);
  if (Buffer.byteLength(join(realPath, 'redis.sock')) <= MAX_SOCKET_PATH_BYTES) return realPath;
  // TMPDIR is not used, because it may also be too long and may differ between the processes.
  const directory = `/tmp/tgmirror-${computeDigest(realPath)}`;
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  const { uid, mode } = lstatSync(directory);
  if (uid !== process.getuid?.() || mode & 0o077)
    throw new Error(`${directory} is not private to this user; remove it`);
  return directory;
}

function resolveRealPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(resolveRealPath(dirname(path)), basename(path));
}

function findServerExecutable(): string | undefined {
  const lookupScript = 'command -v redis-server || command -v valkey-server';
  const { status, stdout } = spawnSync('/bin/sh', ['-c', lookupScript], { encoding: 'utf8' });
  return status === 0 ? stdout.trim() : undefined;
}

/** Resolves when the server is listening, with a function that stops it. */
async function startServer(executable: string, socket: string): Promise<() => Promise<void>> {
  const settings = { port: 0, unixsocket: socket, unixsocketperm: 700, dir: dirname(socket), save: '', hz: 100 };
  const flags = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  // `detached` creates a process group, so that Ctrl-C does not stop Redis while the parent is finishing its jobs.
  const supervisor = spawn('/bin/sh', ['-c', SUPERVISOR_SCRIPT, 'sh', executable, ...flags], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  const exited = once(supervisor, 'exit').catch(() => undefined);
  const stop = async (): Promise<void> => {
    supervisor.stdin.destroy();
    await exited;
    rmSync(socket, { force: true });
  };
  const deadline = getMonotonicTime(systemClock) + START_TIMEOUT_MS;
  while (getMonotonicTime(systemClock) < deadline) {
    if (await isListening(socket)) return stop;
    await systemClock.sleep(5);
  }
  await stop();
  throw new Error(`${executable} did not open the socket ${socket}`);
}

async function isListening(socket: string): Promise<boolean> {
  const probe = connect(socket);
  try {
    await once(probe, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    probe.destroy();
  }
}
