import { createReadStream, readFileSync, statSync } from 'node:fs';
import { codeOf, messageOf, UsageError } from './errors.ts';

const MEBIBYTE = 1024 * 1024;

/** Reads an input file, or standard input for `-`, as UTF-8. A byte order mark is kept. */
export async function readText(path: string, mostMebibytes: number, { mayBeCutOff = false } = {}): Promise<string> {
  let bytes: Buffer | undefined;
  try {
    bytes = await readBytes(path, mostMebibytes * MEBIBYTE);
  } catch (error) {
    throw new UsageError(`cannot read ${path}: ${codeOf(error) === 'ENOENT' ? 'no such file' : messageOf(error)}`);
  }
  if (!bytes) throw new UsageError(`${path} is larger than the limit of ${mostMebibytes} MiB`, 'Split it into parts.');

  const notUtf8 = () => new UsageError(`${path} is not UTF-8 text`, 'Save it again with the encoding UTF-8.');
  // UTF-16 without a byte order mark is valid UTF-8 that is full of NULs.
  if (bytes.subarray(0, 64).includes(0)) throw notUtf8();
  try {
    // As a stream, the decoder holds back a last character that is incomplete.
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes, { stream: mayBeCutOff });
  } catch {
    throw notUtf8();
  }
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
