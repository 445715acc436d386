import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import path from 'node:path';

const children = new Map();
const folders = [];

/** Runs a script, then ends the processes and removes the folders that it made, also after Ctrl-C. */
export async function script(main) {
  const signalled = new Promise((resolve) => {
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => resolve(128 + constants.signals[name]));
  });
  process.stdout.on('error', () => {});
  const exitCode = await Promise.race([main(), signalled]).catch((error) => {
    console.error(`error: ${error.message}`);
    return 1;
  });
  while (children.size > 0) await Promise.all([...children.keys()].map(stop));
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  process.exit(exitCode ?? 0);
}

export function temporaryFolder() {
  const folder = realpathSync(mkdtempSync(path.join(tmpdir(), 'annotate-where-')));
  folders.push(folder);
  return folder;
}

/** Starts a process that does not outlive the script. With `detached`, neither do the processes that it starts. */
export function start(command, args, options = {}) {
  const child = spawn(command, args, options);
  const ended = once(child, 'exit').catch(() => {});
  children.set(child, { ended, isGroup: options.detached && process.platform !== 'win32' });
  ended.then(() => children.delete(child));
  return child;
}

export async function stop(child) {
  const known = children.get(child);
  if (!known) return;
  if (known.isGroup) process.kill(-child.pid, 'SIGKILL');
  else child.kill('SIGKILL');
  await known.ended;
}

/** Runs a command to its end on this terminal, and throws if it fails. */
export async function run(command, args, options = {}) {
  const [status] = await once(start(command, args, { stdio: 'inherit', ...options }), 'exit');
  if (status !== 0) throw new Error(`${path.basename(command)} ${args.slice(0, 2).join(' ')} failed`);
}
