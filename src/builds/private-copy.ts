import { existsSync, mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import pLimit from 'p-limit';
import { describeFileError } from '../io/file-error.ts';
import { folderAndParents } from '../manifests/read/files.ts';
import { RunError, systemErrorCode } from '../util/errors.ts';
import type { Build, BuildContext, BuildResult } from './build.ts';
import { type CopyPaths, copyGitFolder, copyTree, findIgnored, linkSurroundings } from './copy-repository.ts';
import { isInFolder, pathInCopy } from './repository.ts';
import { runBuilds } from './run-builds.ts';

const SIGHUP_EXIT_CODE = 129;

/** A copy of the repository for trial builds. It is made when it is first used, and removed when the process ends. */
export class PrivateCopy {
  readonly context: BuildContext;
  readonly #oneAtATime = pLimit(1);
  /** The builds that the copy is known to have every file for, or that fail in the repository too. */
  readonly #checked = new Set<Build>();
  #paths?: CopyPaths;
  #omitted: string[] = [];
  #hasGitFolder = false;
  #hasSurroundings = false;

  constructor(context: BuildContext) {
    this.context = context;
  }

  /**
   * Builds with other texts in some files, and then restores the files. The keys of `texts` are real paths in the
   * repository, and may name new files.
   */
  build(builds: Build[], texts: ReadonlyMap<string, string> = new Map()): Promise<BuildResult[]> {
    return this.#oneAtATime(async () => {
      if (builds.length === 0) return [];
      const results = await this.#buildWith(builds, texts);
      const failed = results.flatMap(({ is, build }) => (is === 'failed' && !this.#checked.has(build) ? build : []));
      return (await this.#addWhatIsMissing(failed, texts.size > 0)) ? this.#buildWith(builds, texts) : results;
    });
  }

  /** Adds all that the copy left out. Returns false if there was nothing. */
  complete(): Promise<boolean> {
    return this.#oneAtATime(async () => [await this.#addSurroundings(), await this.#addOmitted()].includes(true));
  }

  readonly remove = (): void => {
    process.off('exit', this.remove).off('SIGHUP', exitOnHangUp);
    // A build that was just killed may still add a file.
    if (this.#paths) rmSync(this.#paths.temporaryFolder, { recursive: true, force: true, maxRetries: 3 });
    this.#paths = undefined;
  };

  async #buildWith(builds: Build[], texts: ReadonlyMap<string, string>): Promise<BuildResult[]> {
    const paths = await this.#open();
    if (!this.#hasGitFolder && builds.some(({ is }) => is === 'command')) {
      this.#hasGitFolder = true;
      await explainingErrors(async () => copyGitFolder(paths));
    }
    const files = [...texts.keys()];
    await this.#addOmitted((omitted) => files.some((file) => isInFolder(omitted, file)));
    const restores: (() => void)[] = [];
    try {
      await explainingErrors(async () => {
        for (const [file, text] of texts) replaceFile(paths, file, text, restores);
      });
      return await runBuilds(builds, paths.copyRoot, this.context);
    } finally {
      for (const restore of restores) restore();
    }
  }

  /** If a build works in the repository and not in the unchanged copy, it needs something that the copy left out. */
  async #addWhatIsMissing(failed: Build[], hadChanges: boolean): Promise<boolean> {
    if (this.#hasSurroundings && this.#omitted.length === 0) return false;
    for (const build of failed) this.#checked.add(build);
    const withResult = (is: BuildResult['is'], results: BuildResult[]) =>
      results.flatMap((result) => (result.is === is ? result.build : []));
    const failingUnchanged = async (builds: Build[]) => withResult('failed', await this.#buildWith(builds, new Map()));

    const suspects = hadChanges ? await failingUnchanged(failed) : failed;
    const incomplete = withResult('built', await runBuilds(suspects, this.context.repositoryRoot, this.context));
    if (incomplete.length === 0) return false;
    await this.#addSurroundings();
    if (this.#omitted.length > 0 && (await failingUnchanged(incomplete)).length > 0) await this.#addOmitted();
    return true;
  }

  async #addSurroundings(): Promise<boolean> {
    if (this.#hasSurroundings) return false;
    const paths = await this.#open();
    this.#hasSurroundings = true;
    await explainingErrors(async () => linkSurroundings(paths));
    return true;
  }

  async #addOmitted(isNeeded = (_omitted: string) => true): Promise<boolean> {
    const paths = await this.#open();
    const needed = this.#omitted.filter(isNeeded);
    this.#omitted = this.#omitted.filter((omitted) => !needed.includes(omitted));
    for (const top of needed) await explainingErrors(() => copyTree(top, paths, () => false, this.context.signal));
    return needed.length > 0;
  }

  async #open(): Promise<CopyPaths> {
    if (this.#paths) return this.#paths;
    const { repositoryRoot, signal } = this.context;
    // SIGINT and SIGTERM end in `process.exit` too.
    process.on('exit', this.remove).on('SIGHUP', exitOnHangUp);
    try {
      return await explainingErrors(async () => {
        // `mkdtemp` gives the folder the mode 0700.
        const temporaryFolder = realpathSync.native(mkdtempSync(path.join(tmpdir(), 'annotate-where-')));
        const fromTop = path.relative(path.parse(repositoryRoot).root, repositoryRoot);
        const paths = { repositoryRoot, temporaryFolder, copyRoot: path.join(temporaryFolder, 'copy', fromTop) };
        this.#paths = paths;
        this.#omitted = await copyTree(repositoryRoot, paths, findIgnored(repositoryRoot), signal);
        return paths;
      });
    } catch (error) {
      this.remove();
      throw error;
    }
  }
}

/** By default, SIGHUP ends the process without an `exit` event. */
function exitOnHangUp(): void {
  if (process.listenerCount('SIGHUP') === 1) process.exit(SIGHUP_EXIT_CODE);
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
  restores.push(() => (mode === undefined ? rmSync(target, { force: true }) : renameSync(saved, target)));
  writeFileSync(target, text, { flag: 'wx', mode });
}

async function explainingErrors<Value>(work: () => Promise<Value>): Promise<Value> {
  try {
    return await work();
  } catch (error) {
    if (!systemErrorCode(error)) throw error;
    throw new RunError(
      `cannot make a private copy of the repository in ${tmpdir()}: ${describeFileError(error)}`,
      'To use another folder, set TMPDIR.',
    );
  }
}
