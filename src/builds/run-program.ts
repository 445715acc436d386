import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { spawnArguments } from '../cluster/connection/find-program.ts';

/** The end of standard error is kept, because that is where a program says why it failed. */
const MAX_ERROR_BYTES = 16 * 1024;

export interface Program {
  /** A shell command, if there are no `args`. */
  command: string;
  args?: string[];
  folder: string;
}

export interface ProgramResult {
  /** Absent if the program printed more than the limit, and was ended for that. */
  output?: Buffer;
  errorText: string;
  exitCode: number | null;
  signalName: string | null;
}

const running = new Set<ChildProcess>();
// A second Ctrl-C ends this process at once, and the terminal does not send it to other process groups.
process.on('exit', () => running.forEach(killProcessGroup));

/** Runs a program in its own process group, so that an abort also ends the programs that it started. */
export async function runProgram(
  { command, args, folder }: Program,
  maxOutputBytes: number,
  signal: AbortSignal,
): Promise<ProgramResult> {
  signal.throwIfAborted();
  const call = args ? spawnArguments(command, args) : { command, args: [], shell: true };
  const child = spawn(call.command, call.args, {
    shell: call.shell,
    cwd: folder,
    env: { ...process.env, PWD: folder },
    detached: process.platform !== 'win32',
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const kill = () => killProcessGroup(child);
  const chunks: Buffer[] = [];
  let size = 0;
  let errorBytes = Buffer.alloc(0);
  child.stdout.on('data', (chunk: Buffer) => {
    size += chunk.length;
    if (size > maxOutputBytes) kill();
    else chunks.push(chunk);
  });
  child.stderr.on('data', (chunk: Buffer) => {
    errorBytes = Buffer.concat([errorBytes, chunk]).subarray(-MAX_ERROR_BYTES);
  });

  running.add(child);
  signal.addEventListener('abort', kill);
  try {
    const [exitCode, signalName] = await once(child, 'close');
    signal.throwIfAborted();
    const output = size > maxOutputBytes ? undefined : Buffer.concat(chunks);
    return { output, errorText: errorBytes.toString(), exitCode, signalName };
  } finally {
    running.delete(child);
    signal.removeEventListener('abort', kill);
  }
}

function killProcessGroup(child: ChildProcess): void {
  try {
    if (process.platform === 'win32') killWindowsProcessTree(child);
    else if (child.pid !== undefined) process.kill(-child.pid, 'SIGKILL');
  } catch {
    // It has ended already.
  }
  // A program that left the group could keep the pipes open.
  child.stdout?.destroy();
  child.stderr?.destroy();
}

/** Windows has no process groups, and ending cmd.exe does not end the programs that it started. */
function killWindowsProcessTree(child: ChildProcess): void {
  // The id of a process that has ended may belong to another one by now.
  if (child.pid === undefined || child.killed || child.exitCode !== null) return;
  const taskkill = path.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe');
  spawnSync(taskkill, ['/pid', String(child.pid), '/t', '/f'], { stdio: 'ignore' });
  child.kill('SIGKILL');
}
