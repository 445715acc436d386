import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createFolder } from '../io/create-folder.ts';
import { version } from '../util/version.ts';
import { pathInKubeFolder } from './connection/config-file.ts';
import type { DiscoveryAnswer } from './discovery.ts';

/** Raise this number when `DiscoveryAnswer` or `Resource` changes. */
const FILE_FORMAT = 1;

/**
 * Keeps the last discovery of one cluster in a file: a line with a checksum, and then JSON.
 *
 * The checksum does not match if the file is damaged, if two runs wrote it at once, or if another version of the plugin
 * wrote it. So the file needs no lock. A run works without the cache, so every error is ignored.
 */
export class DiscoveryCache {
  readonly #address: string;
  readonly #cacheDir?: string;

  /** `cacheDir` is the value of `--cache-dir`. */
  constructor(address: string, cacheDir: string | undefined) {
    this.#address = address;
    this.#cacheDir = cacheDir;
  }

  read(): DiscoveryAnswer[] | undefined {
    try {
      const [checksum, json = ''] = readFileSync(this.#file, 'utf8').split('\n');
      return checksum === checksumOf(json) ? JSON.parse(json) : undefined;
    } catch {
      return undefined;
    }
  }

  write(answers: DiscoveryAnswer[]): void {
    const json = JSON.stringify(answers);
    try {
      createFolder(path.dirname(this.#file), 0o750);
      writeFileSync(this.#file, `${checksumOf(json)}\n${json}`, { mode: 0o600 });
    } catch {}
  }

  /** The cache folder is the one that kubectl would choose. kubectl's own files are in `discovery` and `http` there. */
  get #file(): string {
    const cacheDir = this.#cacheDir || process.env.KUBECACHEDIR || pathInKubeFolder('cache');
    return path.resolve(cacheDir, 'annotate-where', sha256(this.#address).slice(0, 32));
  }
}

function checksumOf(json: string): string {
  return sha256(`${version} ${FILE_FORMAT} ${json}`);
}

function sha256(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}
