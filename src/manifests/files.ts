import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { codeOf, messageOf, UsageError } from '../errors.ts';
import { compareText } from '../wording.ts';

export interface ManifestFile {
  path: string;
  /** Named on the command line, not found in a folder. */
  direct: boolean;
  /** The same for every path to one file. */
  realPath: string;
}

/** The files that `-f` names, in order, each once however many links lead to it. */
export function listFiles(paths: string[], recursive: boolean): ManifestFile[] {
  const byRealPath = new Map<string, ManifestFile>();
  const separate = paths.flatMap((given) => (existsSync(given) ? given : given.split(',')));
  for (const file of separate.flatMap((given) => expand(given, recursive))) {
    const known = byRealPath.get(file.realPath);
    if (known) known.direct ||= file.direct;
    else byRealPath.set(file.realPath, file);
  }
  if (byRealPath.size > 0) return [...byRealPath.values()];
  throw new UsageError(
    `${paths.join(', ')} has no .yaml, .yml or .json file`,
    recursive ? undefined : 'To read subfolders, add -R.',
  );
}

export function isRegularFile(file: string): boolean {
  return file !== '-' && existsSync(file) && statSync(file).isFile();
}

function expand(given: string, recursive: boolean): ManifestFile[] {
  if (/^https?:\/\//.test(given)) {
    throw new UsageError('-f does not fetch URLs', 'Download the file, or pipe it to -f -.');
  }
  try {
    if (given !== '-' && statSync(given).isDirectory()) return walk(given, recursive);
    return [{ path: given, direct: true, realPath: isRegularFile(given) ? realpathSync.native(given) : given }];
  } catch (error) {
    throw new UsageError(
      `cannot read ${given}: ${codeOf(error) === 'ENOENT' ? 'no such file or folder' : messageOf(error)}`,
    );
  }
}

/** As in kubectl, a link to a folder is not followed. */
function walk(folder: string, recursive: boolean): ManifestFile[] {
  const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => compareText(a.name, b.name));
  const realFolder = realpathSync.native(folder);
  return entries.flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) return recursive && entry.name !== '.git' ? walk(file, true) : [];
    if (!/\.(ya?ml|json)$/i.test(entry.name)) return [];
    if (entry.isFile()) return { path: file, direct: false, realPath: realFolder + path.sep + entry.name };
    return isRegularFile(file) ? { path: file, direct: false, realPath: realpathSync.native(file) } : [];
  });
}
