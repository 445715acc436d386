import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { describeFileError } from '../../io/file-error.ts';
import { compareText } from '../../text/wording.ts';
import { RunError, systemErrorCode, UsageError } from '../../util/errors.ts';

export interface ManifestFile {
  path: string;
  /** Named on the command line, not found in a folder. */
  direct: boolean;
  /** The same for every path to one file. */
  realPath: string;
}

/** Other tools download into these, and would discard or trip over an edit. */
const CACHES = new Set(['node_modules', '.terraform', '.terragrunt-cache', '.venv', '.tox', '.cache']);

/** What a walk passes by. */
interface Passed {
  caches: Set<string>;
  /** The path of each, by its real path. */
  templates: Map<string, string>;
}

/** The files that `-f` names, in order, each once however many links lead to it, and what it passes by. */
export function listFiles(
  paths: string[],
  recursive: boolean,
  isCheck = false,
): { files: ManifestFile[]; caches: string[]; templates: string[] } {
  const passed: Passed = { caches: new Set(), templates: new Map() };
  const byRealPath = new Map<string, ManifestFile>();
  const separate = paths.flatMap((given) => (existsSync(given) ? given : given.split(',')));
  for (const file of separate.flatMap((given) => expand(given, recursive, passed))) {
    const known = byRealPath.get(file.realPath);
    if (known) known.direct ||= file.direct;
    else byRealPath.set(file.realPath, file);
  }
  const named = separate.map((given) => path.resolve(given));
  const caches = [...passed.caches].filter((cache) => !named.includes(path.resolve(cache)));
  const templates = [...passed.templates].flatMap(([realPath, file]) => (byRealPath.has(realPath) ? [] : file));
  if (byRealPath.size > 0) return { files: [...byRealPath.values()], caches, templates };
  // A check has one exit code for all the ways in which a build can produce nothing.
  const Failure = isCheck ? RunError : UsageError;
  throw new Failure(
    `${paths.join(', ')} has no .yaml, .yml or .json file`,
    recursive ? undefined : 'To read subfolders, add -R.',
    caches[0] && `To read a cache such as ${caches[0]}, name it.`,
  );
}

export function isRegularFile(file: string): boolean {
  return file !== '-' && existsSync(file) && statSync(file).isFile();
}

/** A folder and all of its parents. */
export function foldersAbove(folder: string): string[] {
  const full = path.resolve(folder);
  return path.dirname(full) === full ? [full] : [full, ...foldersAbove(path.dirname(full))];
}

export function isInChart(file: string): boolean {
  return foldersAbove(path.dirname(file)).some(
    (folder) => path.basename(folder) === 'templates' && existsSync(path.join(folder, '..', 'Chart.yaml')),
  );
}

function expand(given: string, recursive: boolean, passed: Passed): ManifestFile[] {
  if (/^https?:\/\//.test(given)) {
    throw new UsageError('-f does not fetch URLs', 'Download the file, or pipe it to -f -.');
  }
  try {
    if (given !== '-' && statSync(given).isDirectory()) return walk(given, recursive, passed);
    return [{ path: given, direct: true, realPath: isRegularFile(given) ? realpathSync.native(given) : given }];
  } catch (error) {
    throw new UsageError(
      `cannot read ${given}: ${systemErrorCode(error) === 'ENOENT' ? 'no such file or folder' : describeFileError(error)}`,
    );
  }
}

/** As in kubectl, a link to a folder is not followed. */
function walk(folder: string, recursive: boolean, passed: Passed): ManifestFile[] {
  const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => compareText(a.name, b.name));
  const realFolder = realpathSync.native(folder);
  return entries.flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) {
      if (!recursive || entry.name === '.git') return [];
      if (!CACHES.has(entry.name)) return walk(file, true, passed);
      passed.caches.add(file);
      return [];
    }
    if (!/\.(ya?ml|json)$/i.test(entry.name) && entry.name !== 'Kustomization') {
      const isTemplate =
        /\.(tpl|gotmpl|tmpl|j2)$/i.test(entry.name) || (!entry.name.startsWith('.') && isInChart(file));
      if (isTemplate && isRegularFile(file)) passed.templates.set(realpathSync.native(file), file);
      return [];
    }
    if (entry.isFile()) return { path: file, direct: false, realPath: realFolder + path.sep + entry.name };
    // A broken link is a manifest that cannot be read, unless it is an editor's hidden lock.
    if (!existsSync(file)) return entry.name.startsWith('.') ? [] : { path: file, direct: false, realPath: file };
    return isRegularFile(file) ? { path: file, direct: false, realPath: realpathSync.native(file) } : [];
  });
}
