import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { describeFileError } from '../../io/file-error.ts';
import { compareText } from '../../text/wording.ts';
import { RunError, systemErrorCode, UsageError } from '../../util/errors.ts';

export interface ManifestFile {
  path: string;
  /** True if the command line names the file itself, and not only its folder. */
  isNamed: boolean;
  /** The path with links resolved, which is the same for every path to one file. */
  realPath: string;
}

/** Other tools download into these folders. They would overwrite an edit there, or fail because of it. */
const CACHE_FOLDERS = new Set(['node_modules', '.terraform', '.terragrunt-cache', '.venv', '.tox', '.cache']);

/** What was found in the folders and is not read as a manifest. */
interface Skipped {
  caches: Set<string>;
  /** The path of each template file, by its real path. */
  templates: Map<string, string>;
}

/**
 * Lists the files that `-f` names, in order. A file is listed once, even if several links lead to it.
 * Also returns the cache folders and the template files that were skipped.
 */
export function listManifestFiles(
  paths: string[],
  recursive: boolean,
  isCheck = false,
): { files: ManifestFile[]; caches: string[]; templates: string[] } {
  const skipped: Skipped = { caches: new Set(), templates: new Map() };
  const byRealPath = new Map<string, ManifestFile>();
  // As in kubectl, one -f may have several paths with commas between them.
  const givenPaths = paths.flatMap((given) => (existsSync(given) ? given : given.split(',')));
  for (const file of givenPaths.flatMap((given) => filesAt(given, recursive, skipped))) {
    const listed = byRealPath.get(file.realPath);
    if (listed) listed.isNamed ||= file.isNamed;
    else byRealPath.set(file.realPath, file);
  }
  const absolutePaths = givenPaths.map((given) => path.resolve(given));
  const caches = [...skipped.caches].filter((cache) => !absolutePaths.includes(path.resolve(cache)));
  const templates = [...skipped.templates].flatMap(([realPath, file]) => (byRealPath.has(realPath) ? [] : file));
  if (byRealPath.size > 0) return { files: [...byRealPath.values()], caches, templates };
  // With --check, this is exit code 1, like every other case in which a build produced no manifest.
  const ErrorClass = isCheck ? RunError : UsageError;
  throw new ErrorClass(
    `${paths.join(', ')} has no .yaml, .yml or .json file`,
    recursive ? undefined : 'To read subfolders, add -R.',
    caches[0] && `Cache folders are skipped. To read one such as ${caches[0]}, name it with -f.`,
  );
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

function filesAt(given: string, recursive: boolean, skipped: Skipped): ManifestFile[] {
  if (/^https?:\/\//.test(given)) {
    throw new UsageError('-f does not fetch URLs', 'Download the file, or pipe it to -f -.');
  }
  try {
    if (given !== '-' && statSync(given).isDirectory()) return filesInFolder(given, recursive, skipped);
    return [{ path: given, isNamed: true, realPath: isRegularFile(given) ? realpathSync.native(given) : given }];
  } catch (error) {
    throw new UsageError(
      `cannot read ${given}: ${systemErrorCode(error) === 'ENOENT' ? 'no such file or folder' : describeFileError(error)}`,
    );
  }
}

/** As in kubectl, a link to a folder is not followed. */
function filesInFolder(folder: string, recursive: boolean, skipped: Skipped): ManifestFile[] {
  const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => compareText(a.name, b.name));
  const realFolder = realpathSync.native(folder);
  return entries.flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) {
      if (!recursive || entry.name === '.git') return [];
      if (!CACHE_FOLDERS.has(entry.name)) return filesInFolder(file, true, skipped);
      skipped.caches.add(file);
      return [];
    }
    if (!/\.(ya?ml|json)$/i.test(entry.name) && entry.name !== 'Kustomization') {
      const isTemplate =
        /\.(tpl|gotmpl|tmpl|j2)$/i.test(entry.name) || (!entry.name.startsWith('.') && isInChartTemplates(file));
      if (isTemplate && isRegularFile(file)) skipped.templates.set(realpathSync.native(file), file);
      return [];
    }
    if (entry.isFile()) return { path: file, isNamed: false, realPath: realFolder + path.sep + entry.name };
    // List a broken link, so that it is reported as unreadable. A hidden one is an editor's lock file, so skip it.
    if (!existsSync(file)) return entry.name.startsWith('.') ? [] : { path: file, isNamed: false, realPath: file };
    return isRegularFile(file) ? { path: file, isNamed: false, realPath: realpathSync.native(file) } : [];
  });
}
