import { spawnSync } from 'node:child_process';
import {
  constants,
  copyFileSync,
  cpSync,
  type Dirent,
  existsSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { findProgram } from '../cluster/connection/find-program.ts';
import { folderAndParents } from '../manifests/read/files.ts';
import { RunError, systemErrorCode } from '../util/errors.ts';
import { isInFolder, pathInCopy } from './repository.ts';

/** Above either limit, an ignored file or folder is copied only if a build fails without it. */
const MAX_IGNORED = { entries: 500, bytes: 20 * 2 ** 20 };

/** Outside git, the repository is the current folder, which may be a whole home folder. */
const MAX_FILES = 200_000;

export interface CopyPaths {
  repositoryRoot: string;
  /** The folder that is removed in the end. `copyRoot` is below it, with the same parent folders as the repository. */
  temporaryFolder: string;
  copyRoot: string;
}

/** Copies the parts of the repository that are asked for, each only once. */
export class RepositoryCopier {
  /** The big ignored paths that were left out. Small ones are copied, as builds often need them: a chart's dependencies, or an `.env` file. */
  readonly omitted = new Set<string>();
  readonly #paths: CopyPaths;
  readonly #signal: AbortSignal;
  readonly #isIgnored: (file: string) => boolean;
  readonly #copiedFolders = new Set<string>();
  #fileCount = 0;

  constructor(paths: CopyPaths, signal: AbortSignal) {
    this.#paths = paths;
    this.#signal = signal;
    this.#isIgnored = findIgnored(paths.repositoryRoot);
  }

  /** Returns false if the copy had it already. */
  async add(top: string): Promise<boolean> {
    if (this.#copiedFolders.has(top)) return false;
    this.omitted.delete(top);
    await this.#copy(top, statSync(top));
    return true;
  }

  async #copy(file: string, type: Pick<Dirent, 'isFile' | 'isDirectory' | 'isSymbolicLink'>): Promise<void> {
    const { repositoryRoot, copyRoot, temporaryFolder } = this.#paths;
    const inCopy = (real: string) => pathInCopy(real, repositoryRoot, copyRoot);
    if (++this.#fileCount > MAX_FILES) {
      throw new RunError(
        `cannot make a private copy of ${repositoryRoot}: it has more than ${MAX_FILES} files`,
        'Run the command in the git repository or the folder that has the sources.',
      );
    }
    // A link into the repository leads into the copy, even if it is absolute.
    if (type.isSymbolicLink()) unlessUnreadable(() => link(inCopy(realpathSync.native(file)), inCopy(file)));
    if (type.isFile()) unlessUnreadable(() => copyFileSync(file, inCopy(file), constants.COPYFILE_FICLONE));
    if (!type.isDirectory()) return;

    // This lets signal handlers and the spinner run.
    await setImmediate();
    this.#signal.throwIfAborted();
    mkdirSync(inCopy(file), { recursive: true });
    this.#copiedFolders.add(file);
    for (const entry of entriesOf(file)) {
      const child = path.join(file, entry.name);
      if (entry.name === '.git' || child === temporaryFolder || this.#copiedFolders.has(child)) continue;
      if (!entry.isSymbolicLink() && this.#isIgnored(child) && isBig(child)) this.omitted.add(child);
      else await this.#copy(child, entry);
    }
  }
}

/** Without git, hidden folders and `node_modules` count as ignored. */
function findIgnored(root: string): (file: string) => boolean {
  const listed = git(root, 'ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory');
  if (listed === undefined) return (file) => file !== root && /^(\.|node_modules$)/.test(path.basename(file));
  const ignored = new Set(listed.split('\0').flatMap((name) => (name ? path.resolve(root, name) : [])));
  return (file) => ignored.has(file);
}

/**
 * Makes the copy a git work tree of its own, for a command that calls `git describe` or `git rev-parse --show-toplevel`.
 * It has the same refs and index. It borrows the objects, which git only reads.
 */
export function copyGitFolder({ repositoryRoot, copyRoot }: CopyPaths): void {
  const found = git(repositoryRoot, 'rev-parse', '--git-common-dir', '--git-dir')?.trimEnd().split('\n') ?? [];
  const [common, own] = found.map((folder) => path.resolve(repositoryRoot, folder));
  if (!common || !own) return;
  const target = path.join(copyRoot, '.git');
  mkdirSync(path.join(target, 'objects', 'info'), { recursive: true });
  writeFileSync(path.join(target, 'objects', 'info', 'alternates'), `${path.join(common, 'objects')}\n`);
  const shared = ['config', 'refs', 'packed-refs', 'reftable', 'shallow', 'info'].map((name) =>
    path.join(common, name),
  );
  const ofWorkTree = readdirSync(own).filter((name) => /^(HEAD|index|sharedindex\..*)$/.test(name));
  for (const file of [...shared, ...ofWorkTree.map((name) => path.join(own, name))].filter(existsSync)) {
    cpSync(file, path.join(target, path.basename(file)), { recursive: true, dereference: true });
  }
  // The configuration of a submodule names the real work tree, and that of a linked work tree may say it has none.
  for (const key of ['core.worktree', 'core.bare'])
    git(repositoryRoot, 'config', '-f', `${target}/config`, '--unset', key);
}

/** Links what is beside the repository and beside its parents, so that a path such as `../shared` leads somewhere. */
export function linkSurroundings({ repositoryRoot, temporaryFolder, copyRoot }: CopyPaths): void {
  for (const folder of folderAndParents(repositoryRoot).slice(1)) {
    for (const { name } of entriesOf(folder)) {
      const file = path.join(folder, name);
      if (file === temporaryFolder || isInFolder(file, repositoryRoot)) continue;
      link(file, path.join(copyRoot, path.relative(repositoryRoot, file)));
    }
  }
}

/** On Windows, a symlink needs a privilege that most users lack. A junction needs none, but leads only to a folder. */
function link(target: string, file: string): void {
  if (process.platform !== 'win32') {
    symlinkSync(target, file);
    return;
  }
  try {
    if (statSync(target, { throwIfNoEntry: false })?.isFile()) symlinkSync(target, file, 'file');
    else symlinkSync(target, file, 'junction');
  } catch (error) {
    // The root of a drive has system files that nobody may open. A build that needs a missing link fails, and says so.
    if (!['EPERM', 'EACCES', 'EBUSY'].includes(systemErrorCode(error) ?? '')) throw error;
  }
}

function git(folder: string, ...args: string[]): string | undefined {
  const program = existsSync(path.join(folder, '.git')) ? findProgram('git') : undefined;
  const result = program && spawnSync(program, args, { cwd: folder, encoding: 'utf8', maxBuffer: 2 ** 28 });
  return result && result.status === 0 ? result.stdout : undefined;
}

function isBig(top: string): boolean {
  const files = [top];
  let bytes = 0;
  for (const file of files) {
    const stats = unlessUnreadable(() => statSync(file));
    bytes += stats?.isFile() ? stats.size : 0;
    if (bytes > MAX_IGNORED.bytes || files.length > MAX_IGNORED.entries) return true;
    for (const entry of stats?.isDirectory() ? entriesOf(file) : []) {
      if (!entry.isSymbolicLink()) files.push(path.join(file, entry.name));
    }
  }
  return false;
}

function entriesOf(folder: string): Dirent[] {
  return unlessUnreadable(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

/** A build cannot read such a file or broken link in the repository either. */
function unlessUnreadable<Value>(action: () => Value): Value | undefined {
  try {
    return action();
  } catch (error) {
    if (['EACCES', 'ENOENT', 'ELOOP', 'ENOTDIR'].includes(systemErrorCode(error) ?? '')) return undefined;
    throw error;
  }
}

/** The real paths of the repository's files in a folder, except for those that a copy leaves out at first. */
export function filesBelow(top: string, root: string): string[] {
  const isIgnored = findIgnored(root);
  const files: string[] = [];
  // A set also visits what is added to it, and each folder only once, however many links lead to it.
  const folders = new Set([top]);
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      const named = path.join(folder, entry.name);
      const file = entry.isSymbolicLink() ? unlessUnreadable(() => realpathSync.native(named)) : named;
      if (!file || entry.name === '.git' || !isInFolder(root, file) || (isIgnored(file) && isBig(file))) continue;
      const type = entry.isSymbolicLink() ? statSync(file) : entry;
      if (type.isDirectory()) folders.add(file);
      else if (type.isFile()) files.push(file);
    }
  }
  return files;
}
