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
 * Gives a file all of its new content or none, through any symlink, and with its mode and owner.
 *
 * As in git, the draft beside the file is also its lock: no other run replaces the file between the call of `content`
 * and the rename. It is all synchronous, so that a signal leaves no draft behind.
 */
export function writeFileAtomically(
  file: string,
  content: () => Iterable<string | Buffer>,
  { durable }: { durable: boolean },
): void {
  const old = statSync(file, { throwIfNoEntry: false });
  const target = old ? realpathSync.native(file) : file;
  const draft = path.join(path.dirname(target), `.${path.basename(target)}.draft`);
  const descriptor = openDraft(draft, old);
  try {
    try {
      // Unlike a single write, this goes on after a short one, and so meets the error.
      for (const piece of content()) writeFileSync(descriptor, piece);
      if (old) inherit(descriptor, old);
      if (durable) fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    renameSync(draft, target);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

function openDraft(draft: string, old: Stats | undefined): number {
  try {
    return openSync(draft, 'wx', old?.mode);
  } catch (error) {
    if (systemErrorCode(error) !== 'EEXIST') throw error;
    throw new RunError(
      `another run is writing the file; run the command again, and if that fails too, delete ${draft}`,
    );
  }
}

function inherit(descriptor: number, { uid, gid, mode }: Stats): void {
  for (const copy of [() => fchownSync(descriptor, uid, gid), () => fchmodSync(descriptor, mode)]) {
    try {
      copy();
    } catch (error) {
      // Only root may give a file away, and some file systems have neither owners nor modes.
      if (!['EPERM', 'EINVAL', 'ENOSYS', 'ENOTSUP'].includes(systemErrorCode(error) ?? '')) throw error;
    }
  }
}
