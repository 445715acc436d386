import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import path from 'node:path';

const children = new Map();
const temporaryFolders = [];

/** Runs a script's main function. Then it stops the script's child processes and removes its temporary folders, even after Ctrl-C. */
export async function runScript(main) {
  const exitCodeOnSignal = new Promise((resolve) => {
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => resolve(128 + constants.signals[name]));
  });
  process.stdout.on('error', () => {});
  const exitCode = await Promise.race([main(), exitCodeOnSignal]).catch((error) => {
    console.error(`error: ${error.message}`);
    return 1;
  });
  while (children.size > 0) await Promise.all([...children.keys()].map(stopProcess));
  for (const folder of temporaryFolders) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  process.exit(exitCode ?? 0);
}

export function createTemporaryFolder() {
  const folder = realpathSync(mkdtempSync(path.join(tmpdir(), 'annotate-where-')));
  temporaryFolders.push(folder);
  return folder;
}

/** Starts a process that is killed when the script ends. With `detached`, the process's own children are killed too. */
export function startProcess(command, args, options = {}) {
  const child = spawn(command, args, options);
  const ended = once(child, 'exit').catch(() => {});
  children.set(child, { ended, isProcessGroup: options.detached && process.platform !== 'win32' });
  ended.then(() => children.delete(child));
  return child;
}

export async function stopProcess(child) {
  const tracked = children.get(child);
  if (!tracked) return;
  if (tracked.isProcessGroup) process.kill(-child.pid, 'SIGKILL');
  else child.kill('SIGKILL');
  await tracked.ended;
}

/** Runs a command on this script's terminal and waits for it. Throws if the command fails. */
export async function runCommand(command, args, options = {}) {
  const [status] = await once(startProcess(command, args, { stdio: 'inherit', ...options }), 'exit');
  if (status !== 0) throw new Error(`${path.basename(command)} ${args.slice(0, 2).join(' ')} failed`);
}
