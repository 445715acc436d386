import { getSystemErrorMap } from 'node:util';
import { errorMessage, systemErrorCode } from '../util/errors.ts';

/** Clearer words for the errors whose system message is hard to understand. */
const MESSAGES_BY_CODE: Record<string, string> = {
  ENOENT: 'no such file',
  EISDIR: 'it is a folder, not a file',
  ENOTDIR: 'a part of its path is a file, not a folder',
  ELOOP: 'its symbolic links form a loop',
  ENXIO: 'it is a socket or a device, not a file',
};

/** Says why a file cannot be used, without Node's error code and the name of the system call. */
export function describeFileError(error: unknown): string {
  const errno = (error as NodeJS.ErrnoException | undefined)?.errno;
  const systemMessage = errno === undefined ? undefined : getSystemErrorMap().get(errno)?.[1];
  return MESSAGES_BY_CODE[systemErrorCode(error) ?? ''] ?? systemMessage ?? errorMessage(error);
}
