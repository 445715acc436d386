import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';

/**
 * Holds a run for as long as this process lives, and returns false if another process on this machine does. The lock
 * is a local socket that carries no data, because that ends with its process, even after `kill -9`.
 */
export async function lockRun(id: string): Promise<boolean> {
  const address = addressOf(id);
  if (address.startsWith('/')) {
    if (await isListening(address)) return false;
    rmSync(address, { force: true });
    process.once('exit', () => rmSync(address, { force: true }));
  }
  const server = createServer((socket) => socket.destroy()).unref();
  return once(server.listen(address), 'listening').then(
    () => true,
    // A sandbox that allows no socket is no reason to refuse an undo.
    (error: NodeJS.ErrnoException) => error.code !== 'EADDRINUSE',
  );
}

function addressOf(id: string): string {
  const name = `kubectl-annotate-where-${createHash('sha256').update(id).digest('hex').slice(0, 32)}`;
  if (process.platform === 'linux') return `\0${name}`;
  return process.platform === 'win32' ? `\\\\.\\pipe\\${name}` : `/tmp/${name}`;
}

/** Where a socket is a file, it outlives its process. */
async function isListening(address: string): Promise<boolean> {
  const socket = connect(address);
  const connected = once(socket, 'connect').then(Boolean, () => false);
  return connected.finally(() => socket.destroy());
}
