import {
  closeSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { RunError, systemErrorCode } from '../util/errors.ts';

/**
 * Replaces a file completely or not at all. It follows symbolic links, and the file keeps its mode and its owner.
 *
 * The content goes to a temporary file, which is then renamed. As in git, the temporary file is also a lock: no other
 * run can replace the file between the call of `content` and the rename. Every step is synchronous, so that a signal
 * handler cannot run in between and leave the temporary file behind.
 */
export function writeFileAtomically(
  file: string,
  content: () => Iterable<string | Buffer>,
  options: { durable: boolean },
): void {
  const { temporaryFile, target } = stageFile(file, content, options);
  try {
    renameSync(temporaryFile, target);
  } catch (error) {
    rmSync(temporaryFile, { force: true });
    throw error;
  }
}

export interface StagedFile {
  temporaryFile: string;
  target: string;
}

/** The first half of `writeFileAtomically`. The caller must rename or remove the temporary file. */
export function stageFile(
  file: string,
  content: () => Iterable<string | Buffer>,
  { durable }: { durable: boolean },
): StagedFile {
  const oldStats = statSync(file, { throwIfNoEntry: false });
  const target = oldStats ? realpathSync.native(file) : file;
  const temporaryFile = path.join(path.dirname(target), `.${path.basename(target)}.draft`);
  const descriptor = createTemporaryFile(temporaryFile, oldStats);
  try {
    try {
      // `writeSync` may write only a part and report no error, as on a full disk. `writeFileSync` continues and throws.
      for (const chunk of content()) writeFileSync(descriptor, chunk);
      if (oldStats) copyOwnerAndMode(descriptor, oldStats);
      if (durable) fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    return { temporaryFile, target };
  } catch (error) {
    rmSync(temporaryFile, { force: true });
    throw error;
  }
}

function createTemporaryFile(temporaryFile: string, oldStats: Stats | undefined): number {
  try {
    return openSync(temporaryFile, 'wx', oldStats?.mode);
  } catch (error) {
    if (systemErrorCode(error) !== 'EEXIST') throw error;
    throw new RunError(
      `another run is writing the file; run the command again, and if that fails too, delete ${temporaryFile}`,
    );
  }
}

function copyOwnerAndMode(descriptor: number, { uid, gid, mode }: Stats): void {
  for (const copy of [() => fchownSync(descriptor, uid, gid), () => fchmodSync(descriptor, mode)]) {
    try {
      copy();
    } catch (error) {
      // Only root may change the owner of a file, and some file systems have no owners or modes.
      if (!['EPERM', 'EINVAL', 'ENOSYS', 'ENOTSUP'].includes(systemErrorCode(error) ?? '')) throw error;
    }
  }
}
