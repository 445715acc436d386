import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import pLimit from 'p-limit';
import { describeFileError } from '../io/file-error.ts';
import { folderAndParents } from '../manifests/read/files.ts';
import { RunError, systemErrorCode } from '../util/errors.ts';
import type { Build, BuildContext, BuildResult } from './build.ts';
import { type CopyPaths, copyGitFolder, linkSurroundings, RepositoryCopier } from './copy-repository.ts';
import { kustomizationsReadBy } from './kustomizations.ts';
import { isInFolder, pathInCopy } from './repository.ts';
import { runBuilds } from './run-builds.ts';

const SIGHUP_EXIT_CODE = 129;

/**
 * A copy of the repository for trial builds. It is made when it is first used, and removed when the process ends.
 * It starts with what a build most likely reads, and gets more if that is not enough.
 */
export class PrivateCopy {
  readonly context: BuildContext;
  readonly #oneAtATime = pLimit(1);
  /** The builds that the copy is known to have every file for, or that fail in the repository too. */
  readonly #checked = new Set<Build>();
  #opened?: { paths: CopyPaths; copier: RepositoryCopier; hasGitFolder?: true; hasSurroundings?: true };
  #temporaryFolder?: string;

  constructor(context: BuildContext) {
    this.context = context;
  }

  /**
   * Builds with other texts in some files, and then restores the files. The keys of `texts` are real paths in the
   * repository, and may name new files.
   */
  build(builds: Build[], texts: ReadonlyMap<string, string> = new Map()): Promise<BuildResult[]> {
    return this.#exclusively(async () => {
      if (builds.length === 0) return [];
      await this.#addSourcesOf(builds, [...texts.keys()]);
      const results = await this.#buildWith(builds, texts);
      const failed = buildsThat('failed', results).filter((build) => !this.#checked.has(build));
      return (await this.#addWhatIsMissing(failed, texts.size > 0)) ? this.#buildWith(builds, texts) : results;
    });
  }

  /** Adds all that the copy left out. Returns false if there was nothing. */
  complete(): Promise<boolean> {
    return this.#exclusively(async () => [await this.#addRest(), await this.#addOmitted()].includes(true));
  }

  readonly remove = (): void => {
    if (this.#temporaryFolder) removeFolder(this.#temporaryFolder);
    process.off('exit', this.remove).off('SIGHUP', exitOnHangUp);
    this.#checked.clear();
    this.#temporaryFolder = undefined;
    this.#opened = undefined;
  };

  async #exclusively<Value>(work: () => Promise<Value>): Promise<Value> {
    try {
      return await this.#oneAtATime(work);
    } catch (error) {
      if (!systemErrorCode(error) || this.context.signal.aborted) throw error;
      throw new RunError(
        `cannot build in a private copy of the repository in ${tmpdir()}: ${describeFileError(error)}`,
        `To use another folder, set ${process.platform === 'win32' ? 'TEMP' : 'TMPDIR'}.`,
      );
    }
  }

  async #buildWith(builds: Build[], texts: ReadonlyMap<string, string>): Promise<BuildResult[]> {
    const { paths } = this.#open();
    const restores: (() => void)[] = [];
    try {
      for (const [file, text] of texts) replaceFile(paths, file, text, restores);
      return await runBuilds(builds, paths.copyRoot, this.context);
    } finally {
      for (const restore of restores) restore();
    }
  }

  /** Kustomize reads files only below the folders of its kustomizations. A command may read anything. */
  async #addSourcesOf(builds: Build[], changedFiles: string[]): Promise<void> {
    const opened = this.#open();
    const { repositoryRoot } = this.context;
    const folders = builds.flatMap((build) =>
      build.is === 'command'
        ? repositoryRoot
        : [...kustomizationsReadBy(build.kustomization)].map(({ folder }) => folder),
    );
    for (const folder of new Set(folders)) {
      if (isInFolder(repositoryRoot, folder)) await opened.copier.add(folder);
      else this.#addSurroundings();
    }
    await this.#addOmitted((omitted) => changedFiles.some((file) => isInFolder(omitted, file)));
    if (opened.hasGitFolder || builds.every(({ is }) => is !== 'command')) return;
    opened.hasGitFolder = true;
    copyGitFolder(opened.paths);
  }

  /** If a build works in the repository and not in the unchanged copy, it needs something that the copy left out. */
  async #addWhatIsMissing(failed: Build[], hadChanges: boolean): Promise<boolean> {
    for (const build of failed) this.#checked.add(build);
    const failingUnchanged = async (builds: Build[]) => buildsThat('failed', await this.#buildWith(builds, new Map()));
    const suspects = hadChanges ? await failingUnchanged(failed) : failed;
    const incomplete = buildsThat('built', await runBuilds(suspects, this.context.repositoryRoot, this.context));
    if (incomplete.length === 0) return false;
    await this.#addRest();
    if (this.#open().copier.omitted.size > 0 && (await failingUnchanged(incomplete)).length > 0)
      await this.#addOmitted();
    return true;
  }

  async #addRest(): Promise<boolean> {
    return [await this.#open().copier.add(this.context.repositoryRoot), this.#addSurroundings()].includes(true);
  }

  #addSurroundings(): boolean {
    const opened = this.#open();
    if (opened.hasSurroundings) return false;
    opened.hasSurroundings = true;
    linkSurroundings(opened.paths);
    return true;
  }

  async #addOmitted(isNeeded = (_omitted: string) => true): Promise<boolean> {
    const { copier } = this.#open();
    let hasAdded = false;
    // A folder may have another omitted one in it. The loop visits that too.
    for (const omitted of copier.omitted) if (isNeeded(omitted) && (await copier.add(omitted))) hasAdded = true;
    return hasAdded;
  }

  #open() {
    if (this.#opened) return this.#opened;
    const { repositoryRoot, signal } = this.context;
    signal.throwIfAborted();
    // SIGINT and SIGTERM end in `process.exit` too.
    process.on('exit', this.remove).on('SIGHUP', exitOnHangUp);
    // `mkdtemp` gives the folder the mode 0700.
    const temporaryFolder = mkdtempSync(path.join(realpathSync.native(tmpdir()), 'annotate-where-'));
    this.#temporaryFolder = temporaryFolder;
    const copyRoot = path.join(temporaryFolder, 'copy', path.relative(path.parse(repositoryRoot).root, repositoryRoot));
    for (const folder of [repositoryRoot, realpathSync.native('.')]) {
      mkdirSync(pathInCopy(folder, repositoryRoot, copyRoot), { recursive: true });
    }
    const paths = { repositoryRoot, temporaryFolder, copyRoot };
    this.#opened = { paths, copier: new RepositoryCopier(paths, signal) };
    return this.#opened;
  }
}

function buildsThat(is: BuildResult['is'], results: BuildResult[]): Build[] {
  return results.flatMap((result) => (result.is === is ? result.build : []));
}

function removeFolder(folder: string): void {
  // A build that was just killed may still add a file.
  const options = { recursive: true, force: true, maxRetries: 3 };
  try {
    rmSync(folder, options);
  } catch {
    makeWritable(folder);
    rmSync(folder, options);
  }
}

/** A build may leave read-only folders, as Go does in its cache of modules. Links are not followed. */
function makeWritable(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) makeWritable(path.join(folder, entry.name));
  }
}

/** By default, SIGHUP ends the process without an `exit` event. */
function exitOnHangUp(): void {
  if (process.listeners('SIGHUP').every((listener) => listener === exitOnHangUp)) process.exit(SIGHUP_EXIT_CODE);
}

/** Moves the old file aside and writes a new one. So the text never goes through a link, symbolic or hard. */
function replaceFile(paths: CopyPaths, file: string, text: string, restores: (() => void)[]): void {
  const target = pathInCopy(file, paths.repositoryRoot, paths.copyRoot);
  const existingFolder = folderAndParents(path.dirname(target)).find(existsSync) as string;
  if (!isInFolder(paths.copyRoot, realpathSync.native(existingFolder))) {
    throw new RunError(`${file} is outside the repository, so a trial build cannot change it`);
  }
  const mode = statSync(target, { throwIfNoEntry: false })?.mode;
  const saved = path.join(paths.temporaryFolder, `saved-${restores.length}`);
  mkdirSync(path.dirname(target), { recursive: true });
  if (mode !== undefined) renameSync(target, saved);
  restores.push(() => {
    if (mode === undefined) return rmSync(target, { force: true });
    // A command may have removed the folder, for example to fill it again.
    mkdirSync(path.dirname(target), { recursive: true });
    renameSync(saved, target);
  });
  writeFileSync(target, text, { flag: 'wx', mode });
}
