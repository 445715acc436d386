import { createHash } from 'node:crypto';

/** The first hexadecimal digits of the text's SHA-256. Stored files and their names have such hashes, so it must not change. */
export function shortHash(text: string, digits: number): string {
  return createHash('sha256').update(text).digest('hex').slice(0, digits);
}
