import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { shortHash } from '../../util/short-hash.ts';

/**
 * Locks a run until this process ends. Returns false if another process on this machine has the lock. The lock is a
 * local socket that carries no data, because the system closes a socket when its process ends, even after `kill -9`.
 */
export async function lockRunOnThisMachine(runId: string): Promise<boolean> {
  const address = socketAddressFor(runId);
  const isSocketFile = address.startsWith('/');
  if (isSocketFile) {
    // A killed process leaves its socket file behind, so only a connection shows whether the lock is held.
    if (await isListening(address)) return false;
    rmSync(address, { force: true });
    process.once('exit', () => rmSync(address, { force: true }));
  }
  const server = createServer((socket) => socket.destroy()).unref();
  return once(server.listen(address), 'listening').then(
    () => true,
    // Some sandboxes allow no sockets at all. An undo must still work there, so other errors count as success.
    (error: NodeJS.ErrnoException) => error.code !== 'EADDRINUSE',
  );
}

function socketAddressFor(runId: string): string {
  const name = `kubectl-annotate-where-${shortHash(runId, 32)}`;
  if (process.platform === 'linux') return `\0${name}`;
  return process.platform === 'win32' ? `\\\\.\\pipe\\${name}` : `/tmp/${name}`;
}

async function isListening(address: string): Promise<boolean> {
  const socket = connect(address);
  const connected = once(socket, 'connect').then(Boolean, () => false);
  return connected.finally(() => socket.destroy());
}
