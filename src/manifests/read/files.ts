import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { describeFileError } from '../../io/file-error.ts';
import { compareText } from '../../text/wording.ts';
import { RunError, systemErrorCode, UsageError } from '../../util/errors.ts';

export interface ListedFile {
  path: string;
  /** True if the command line names the file itself, and not only its folder. */
  isNamed: boolean;
  /** The path with links resolved, which is the same for every path to one file. */
  realPath: string;
}

/** Other tools download into these folders. They would overwrite an edit there, or fail because of it. */
const CACHE_FOLDERS = new Set(['node_modules', '.terraform', '.terragrunt-cache', '.venv', '.tox', '.cache']);

const VERSION_CONTROL_FOLDERS = new Set(['.git', '.hg', '.jj', '.svn']);

/**
 * Lists the files that `-f` names, and all files in the folders that it names, in order.
 * A file is listed once, even if several links lead to it. Also returns the cache folders that were skipped.
 */
export function listFiles(
  paths: string[],
  recursive: boolean,
  isCheck = false,
): { files: ListedFile[]; caches: string[] } {
  const skippedCaches = new Set<string>();
  const byRealPath = new Map<string, ListedFile>();
  // As in kubectl, one -f may have several paths with commas between them.
  const givenPaths = paths.flatMap((given) => (existsSync(given) ? given : given.split(',')));
  for (const file of givenPaths.flatMap((given) => filesAt(given, recursive, skippedCaches))) {
    const listed = byRealPath.get(file.realPath);
    if (listed && (isManifestByName(listed) || !isManifestByName(file))) listed.isNamed ||= file.isNamed;
    else {
      byRealPath.delete(file.realPath);
      byRealPath.set(file.realPath, file);
    }
  }
  const absolutePaths = givenPaths.map((given) => path.resolve(given));
  const caches = [...skippedCaches].filter((cache) => !absolutePaths.includes(path.resolve(cache)));
  const files = [...byRealPath.values()];
  if (files.some(isManifestByName)) return { files, caches };
  // With --check, this is exit code 1, like every other case in which a build produced no manifest.
  const ErrorClass = isCheck ? RunError : UsageError;
  throw new ErrorClass(
    `${paths.join(', ')} has no .yaml, .yml or .json file`,
    recursive ? undefined : 'To read subfolders, add -R.',
    caches[0] && `Cache folders are skipped. To read one such as ${caches[0]}, name it with -f.`,
  );
}

/** Whether a file is read as YAML or JSON, even if no kustomization lists it. */
export function isManifestByName({ path: file, isNamed }: Pick<ListedFile, 'path' | 'isNamed'>): boolean {
  return isNamed || /\.(ya?ml|json)$/i.test(file) || path.basename(file) === 'Kustomization';
}

export function isTemplateByName(file: string): boolean {
  return /\.(tpl|gotmpl|tmpl|j2)$/i.test(file) || (!path.basename(file).startsWith('.') && isInChartTemplates(file));
}

export function isRegularFile(file: string): boolean {
  return file !== '-' && existsSync(file) && statSync(file).isFile();
}

/** The absolute paths of a folder and of all its parents. */
export function folderAndParents(folder: string): string[] {
  const absolute = path.resolve(folder);
  return path.dirname(absolute) === absolute ? [absolute] : [absolute, ...folderAndParents(path.dirname(absolute))];
}

export function isInChartTemplates(file: string): boolean {
  return folderAndParents(path.dirname(file)).some(
    (folder) => path.basename(folder) === 'templates' && existsSync(path.join(folder, '..', 'Chart.yaml')),
  );
}

export function filesAt(given: string, recursive: boolean, skippedCaches: Set<string>): ListedFile[] {
  if (/^https?:\/\//.test(given)) {
    throw new UsageError('-f does not fetch URLs', 'Download the file, or pipe it to -f -.');
  }
  try {
    if (given !== '-' && statSync(given).isDirectory()) return filesInFolder(given, recursive, skippedCaches);
    return [{ path: given, isNamed: true, realPath: isRegularFile(given) ? realpathSync.native(given) : given }];
  } catch (error) {
    throw new UsageError(
      `cannot read ${given}: ${systemErrorCode(error) === 'ENOENT' ? 'no such file or folder' : describeFileError(error)}`,
    );
  }
}

/** As in kubectl, a link to a folder is not followed. */
function filesInFolder(folder: string, recursive: boolean, skippedCaches: Set<string>): ListedFile[] {
  const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => compareText(a.name, b.name));
  const realFolder = realpathSync.native(folder);
  return entries.flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) {
      if (!recursive || VERSION_CONTROL_FOLDERS.has(entry.name)) return [];
      if (!CACHE_FOLDERS.has(entry.name)) return filesInFolder(file, true, skippedCaches);
      skippedCaches.add(file);
      return [];
    }
    if (entry.isFile()) return { path: file, isNamed: false, realPath: realFolder + path.sep + entry.name };
    // List a manifest's broken link, so that it is reported as unreadable. A hidden one is an editor's lock file.
    const brokenLink = { path: file, isNamed: false, realPath: file };
    if (!existsSync(file)) return isManifestByName(brokenLink) && !entry.name.startsWith('.') ? brokenLink : [];
    return isRegularFile(file) ? { path: file, isNamed: false, realPath: realpathSync.native(file) } : [];
  });
}
