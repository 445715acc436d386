import { readFileSync } from 'node:fs';
import { encodeLike } from '../../io/read-text.ts';
import { writeFileAtomically } from '../../io/write-file.ts';
import { errorMessage, RunError } from '../../util/errors.ts';

/** Replaces a file's text, in its own encoding. Returns why not, if it did not. */
export function replaceFile(file: string, expected: string, edited: string): string | undefined {
  function content(): Buffer {
    const current = readFileSync(file);
    if (current.equals(encodeLike(current, expected))) return encodeLike(current, edited);
    throw new RunError('its file changed during the run; run the command again');
  }

  try {
    // Like git with its own work tree, this does not wait for the disk.
    writeFileAtomically(file, () => [content()], { durable: false });
    return undefined;
  } catch (error) {
    return error instanceof RunError ? error.message : `cannot write its file: ${errorMessage(error).split(',', 1)[0]}`;
  }
}
