import { createReadStream, readFileSync, statSync } from 'node:fs';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { UsageError } from '../util/errors.ts';
import { describeFileError } from './file-error.ts';

const MEBIBYTE = 1024 * 1024;

/** Reads an input file, or standard input for `-`. A byte order mark is kept. */
export async function readText(path: string, mostMebibytes: number): Promise<string> {
  let bytes: Buffer | undefined;
  try {
    bytes = await readBytes(path, mostMebibytes * MEBIBYTE);
  } catch (error) {
    throw new UsageError(`cannot read ${path}: ${describeFileError(error)}`);
  }
  if (!bytes) throw new UsageError(`${path} is larger than the limit of ${mostMebibytes} MiB`, 'Split it into parts.');
  return decodeText(bytes, path);
}

/** UTF-8, or UTF-16 behind a byte order mark, which is kept. */
export function decodeText(bytes: Buffer, path: string): string {
  try {
    const decoder = new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true, ignoreBOM: true });
    const text = decoder.decode(bytes);
    // UTF-16 without a byte order mark is valid UTF-8 that is full of NULs.
    if (!text.slice(0, 16).includes('\0')) return text;
  } catch {}
  throw new UsageError(`${path} is not UTF-8 text`, 'Save it again with the encoding UTF-8.');
}

/** Text in the encoding that `decodeText` finds in `model`. */
export function encodeLike(model: Buffer, text: string): Buffer {
  const encoding = getBOMEncoding(model) ?? 'utf-8';
  return encoding === 'utf-16be' ? Buffer.from(text, 'utf-16le').swap16() : Buffer.from(text, encoding);
}

async function readBytes(path: string, limit: number): Promise<Buffer | undefined> {
  const stats = path === '-' ? undefined : statSync(path);
  if (stats?.isFile()) return stats.size > limit ? undefined : readFileSync(path);

  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stats ? createReadStream(path) : process.stdin) {
    size += chunk.length;
    if (size > limit) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
