import { accessSync, constants, statSync } from 'node:fs';
import path from 'node:path';

/** The executable that a path names, or that a bare name leads to on our own PATH. */
export function findProgram(command: string): string | undefined {
  // Like Go, run nothing from a folder that depends on the working directory.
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
