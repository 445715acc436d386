import { accessSync, constants, statSync } from 'node:fs';
import path from 'node:path';
import { quoteForCmd } from '../../text/shells.ts';

/** Returns the executable file for a command. A command without a folder is searched for in the PATH of this process. */
export function findProgram(command: string): string | undefined {
  // Like kubectl, we ignore relative folders in PATH, so that a program in the working directory is not run by accident.
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  const files = path.basename(command) === command ? folders.map((folder) => path.join(folder, command)) : [command];
  return files
    .flatMap((file) => (process.platform === 'win32' ? withWindowsExtensions(file) : file))
    .find(isExecutable);
}

/** The arguments of `spawn` that run a program. Windows can run a batch file only through cmd.exe. */
export function spawnArguments(program: string, args: string[]): { command: string; args: string[]; shell: boolean } {
  return process.platform === 'win32' && /\.(bat|cmd)$/i.test(program)
    ? { command: [`"${program}"`, ...args.map(quoteForCmd)].join(' '), args: [], shell: true }
    : { command: program, args, shell: false };
}

/** A file with no extension is no program on Windows. Tools such as `az` install a shell script of that name beside `az.cmd`. */
function withWindowsExtensions(file: string): string[] {
  return [
    ...(path.extname(file) ? [file] : []),
    ...['.com', '.exe', '.bat', '.cmd'].map((extension) => file + extension),
  ];
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
