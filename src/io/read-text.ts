import { closeSync, createReadStream, fstatSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { UsageError } from '../util/errors.ts';
import { describeFileError } from './file-error.ts';

const MEBIBYTE = 1024 * 1024;
/** As in git, a file is binary if there is a NUL among its first bytes. */
const BYTES_TESTED_FOR_NUL = 8000;

/** Reads an input file, or standard input for `-`. A byte order mark is kept. */
export async function readText(path: string, maxMebibytes: number): Promise<string> {
  let bytes: Buffer | undefined;
  try {
    bytes = await readBytesUpTo(path, maxMebibytes * MEBIBYTE);
  } catch (error) {
    throw new UsageError(`cannot read ${path}: ${describeFileError(error)}`);
  }
  if (!bytes) throw tooLargeError(path, maxMebibytes);
  return decodeText(bytes, path);
}

/**
 * Reads a file that is only searched, and never written. Returns nothing for a binary file, and reads only its start.
 * Only its ASCII characters are sure to be right. Without a byte order mark, it is read as Latin-1, which is fastest.
 */
export function readTextUnlessBinary(path: string, maxMebibytes: number): string | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, 'r');
    const buffer = Buffer.allocUnsafe(BYTES_TESTED_FOR_NUL);
    const start = buffer.subarray(0, readSync(descriptor, buffer, { position: 0 }));
    const encoding = getBOMEncoding(start);
    if (!encoding && start.includes(0)) return undefined;
    if (fstatSync(descriptor).size <= maxMebibytes * MEBIBYTE) {
      const bytes = readFileSync(descriptor);
      return encoding ? new TextDecoder(encoding).decode(bytes) : bytes.toString('latin1');
    }
  } catch (error) {
    throw new UsageError(`cannot read ${path}: ${describeFileError(error)}`);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
  throw tooLargeError(path, maxMebibytes);
}

function tooLargeError(path: string, maxMebibytes: number): UsageError {
  return new UsageError(`${path} is larger than the limit of ${maxMebibytes} MiB`, 'Split it into smaller files.');
}

/** Decodes UTF-8, or UTF-16 that begins with a byte order mark. The byte order mark stays in the text. */
export function decodeText(bytes: Buffer, path: string): string {
  try {
    const decoder = new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true, ignoreBOM: true });
    const text = decoder.decode(bytes);
    // UTF-16 without a byte order mark can be decoded as UTF-8, but the result is full of NUL characters.
    if (!text.slice(0, 16).includes('\0')) return text;
  } catch {}
  throw new UsageError(`${path} is not UTF-8 text`, 'Save it again with the encoding UTF-8.');
}

/** Encodes the text in the same encoding as `original`, so that an edited file keeps its encoding. */
export function encodeInSameEncoding(original: Buffer, text: string): Buffer {
  const encoding = getBOMEncoding(original) ?? 'utf-8';
  return encoding === 'utf-16be' ? Buffer.from(text, 'utf-16le').swap16() : Buffer.from(text, encoding);
}

/** Returns nothing if the input is larger than `maxBytes`. */
async function readBytesUpTo(path: string, maxBytes: number): Promise<Buffer | undefined> {
  const stats = path === '-' ? undefined : statSync(path);
  if (stats?.isFile()) return stats.size > maxBytes ? undefined : readFileSync(path);

  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stats ? createReadStream(path) : process.stdin) {
    size += chunk.length;
    if (size > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
