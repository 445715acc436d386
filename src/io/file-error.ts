import { getSystemErrorMap } from 'node:util';
import { errorMessage, systemErrorCode } from '../util/errors.ts';

/** The errors for which the system's own words are hard to understand. */
const PLAIN_CAUSES: Record<string, string> = {
  ENOENT: 'no such file',
  EISDIR: 'it is a folder, not a file',
  ENOTDIR: 'a part of its path is a file, not a folder',
  ELOOP: 'its symbolic links form a loop',
  ENXIO: 'it is a socket or a device, not a file',
};

/** Why a file cannot be used, without Node's error code and the name of the system call. */
export function describeFileError(error: unknown): string {
  const errno = (error as NodeJS.ErrnoException | undefined)?.errno;
  const systemWords = errno === undefined ? undefined : getSystemErrorMap().get(errno)?.[1];
  return PLAIN_CAUSES[systemErrorCode(error) ?? ''] ?? systemWords ?? errorMessage(error);
}
