import { accessSync, constants, statSync } from 'node:fs';
import path from 'node:path';

/** Returns the executable file for a command. A command without a folder is searched for in the PATH of this process. */
export function findProgram(command: string): string | undefined {
  // Like kubectl, we ignore relative folders in PATH, so that a program in the working directory is not run by accident.
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  const files = path.basename(command) === command ? folders.map((folder) => path.join(folder, command)) : [command];
  return files.flatMap((file) => (process.platform === 'win32' ? [`${file}.exe`, file] : file)).find(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
