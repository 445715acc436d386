import { readFileSync, renameSync, rmSync } from 'node:fs';
import { encodeInSameEncoding } from '../../io/read-text.ts';
import { type StagedFile, stageFile, writeFileAtomically } from '../../io/write-file.ts';
import { type Reason, reason } from '../../model/diagnostics/diagnostic.ts';
import { errorMessage, RunError } from '../../util/errors.ts';

export interface FileReplacement {
  path: string;
  originalText: string;
  editedText: string;
}

export interface ReplaceFailure {
  path: string;
  reason: Reason;
  /** The files that have their new text all the same, because putting back the old one failed too. */
  notRestored: string[];
}

class FileChangedError extends Error {}

/** For speed, a file is not flushed to disk with fsync. git writes the files of a working tree in the same way. */
const WRITE_OPTIONS = { durable: false };

/**
 * Writes the edited texts, each in its file's own encoding, if every file still has its `originalText`. All the files are
 * replaced, or none is. Every step is synchronous, so that no signal handler can run in between.
 */
export function replaceFilesIfUnchanged(files: FileReplacement[]): ReplaceFailure | undefined {
  const staged: StagedFile[] = [];
  const replaced: FileReplacement[] = [];
  try {
    for (const file of files) staged.push(stageFile(file.path, () => [newContent(file)], WRITE_OPTIONS));
    for (const [index, { temporaryFile, target }] of staged.entries()) {
      renameSync(temporaryFile, target);
      replaced.push(files[index] as FileReplacement);
    }
    return undefined;
  } catch (error) {
    for (const { temporaryFile } of staged.slice(replaced.length)) rmSync(temporaryFile, { force: true });
    const { path } = (files[staged.length] ?? files[replaced.length]) as FileReplacement;
    return {
      path,
      reason: reasonOf(error),
      notRestored: replaced.filter((file) => !restore(file)).map(({ path }) => path),
    };
  }
}

function newContent({ path, originalText, editedText }: FileReplacement): Buffer {
  const current = readFileSync(path);
  if (current.equals(encodeInSameEncoding(current, originalText))) return encodeInSameEncoding(current, editedText);
  throw new FileChangedError();
}

function restore({ path, originalText, editedText }: FileReplacement): boolean {
  try {
    const reverse = { path, originalText: editedText, editedText: originalText };
    writeFileAtomically(path, () => [newContent(reverse)], WRITE_OPTIONS);
    return true;
  } catch {
    return false;
  }
}

function reasonOf(error: unknown): Reason {
  if (error instanceof FileChangedError) return reason('file-changed', {});
  // Staging throws a `RunError` only if another run has locked the file.
  if (error instanceof RunError) return reason('file-locked', { cause: errorMessage(error) });
  // After its first comma, Node's message only names the system call and the path.
  const [cause = ''] = errorMessage(error).split(',', 1);
  return reason('file-write-failed', { cause });
}
