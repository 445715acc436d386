import { readFileSync } from 'node:fs';
import { encodeInSameEncoding } from '../../io/read-text.ts';
import { writeFileAtomically } from '../../io/write-file.ts';
import { type Reason, reason } from '../../model/diagnostics/diagnostic.ts';
import { errorMessage, RunError } from '../../util/errors.ts';

class FileChangedError extends Error {}

/** Writes the edited text in the file's own encoding, if the file still has `originalText`. Returns the reason if it fails. */
export function replaceFileIfUnchanged(file: string, originalText: string, editedText: string): Reason | undefined {
  function newContent(): Buffer {
    const current = readFileSync(file);
    if (current.equals(encodeInSameEncoding(current, originalText))) return encodeInSameEncoding(current, editedText);
    throw new FileChangedError();
  }

  try {
    // For speed, the file is not flushed to disk with fsync. git writes the files of a working tree in the same way.
    writeFileAtomically(file, () => [newContent()], { durable: false });
    return undefined;
  } catch (error) {
    if (error instanceof FileChangedError) return reason('file-changed', {});
    // `writeFileAtomically` throws a `RunError` only if another run has locked the file.
    if (error instanceof RunError) return reason('file-locked', { cause: errorMessage(error) });
    // After its first comma, Node's message only names the system call and the path.
    const [cause = ''] = errorMessage(error).split(',', 1);
    return reason('file-write-failed', { cause });
  }
}
