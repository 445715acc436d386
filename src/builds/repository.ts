import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { folderAndParents } from '../manifests/read/files.ts';

/** The real path of the git work tree around the current folder, or else of the current folder. */
export function findRepositoryRoot(): string {
  const current = realpathSync.native('.');
  // In a linked work tree and in a submodule, `.git` is a file.
  return folderAndParents(current).find((folder) => existsSync(path.join(folder, '.git'))) ?? current;
}

/** Whether `file` is `folder` or is below it. Both are real paths. */
export function isInFolder(folder: string, file: string): boolean {
  return file === folder || file.startsWith(folder.endsWith(path.sep) ? folder : folder + path.sep);
}

/** Where a real path of the repository is in a copy at `copyRoot`. A path outside the repository stays as it is. */
export function pathInCopy(file: string, repositoryRoot: string, copyRoot: string): string {
  return isInFolder(repositoryRoot, file) ? path.join(copyRoot, path.relative(repositoryRoot, file)) : file;
}

/** A real path as records and messages show it: from the current folder, and with `/` on every system. */
export function displayPath(file: string): string {
  return path.relative(realpathSync.native('.'), file).replaceAll(path.sep, '/') || '.';
}
