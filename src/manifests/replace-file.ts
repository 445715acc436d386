import { readFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { messageOf } from '../errors.ts';

/** Replaces a file's text atomically, through any symlink and with its mode. Returns why not, if it did not. */
export async function replaceFile(file: string, expected: string, edited: string): Promise<string | undefined> {
  try {
    if (readFileSync(file, 'utf8') !== expected) return 'its file changed during the run; run the command again';
    // Like git with its own work tree, this does not wait for the disk.
    await writeFileAtomic(file, edited, { fsync: false });
    return undefined;
  } catch (error) {
    return `cannot write its file: ${messageOf(error).split(',', 1)[0]}`;
  }
}
