import { existsSync, mkdirSync } from 'node:fs';
import path from 'node:path';

/**
 * Creates a folder and its missing parents. Node's `recursive` option cannot be used, because it loops forever on a
 * file system that refuses a new folder with ENOENT, as `/proc` does.
 */
export function createFolder(folder: string, mode: number): void {
  const parent = path.dirname(folder);
  if (parent === folder || existsSync(folder)) return;
  createFolder(parent, mode);
  try {
    mkdirSync(folder, { mode });
  } catch (error) {
    // Another run may have created it meanwhile.
    if (!existsSync(folder)) throw error;
  }
}
