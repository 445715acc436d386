import { realpathSync } from 'node:fs';
import path from 'node:path';
import { getFieldByPath } from '../../model/object.ts';
import { folderAndParents, isRegularFile, type ListedFile } from '../read/files.ts';
import { type RelatedFile, readRelatedFile } from '../read/related-files.ts';
import { KUSTOMIZATION_NAMES } from './file-names.ts';

/** An entry of these is the configuration of a plugin, which may list more files. */
export const PLUGIN_FIELDS = ['transformers', 'generators', 'validators'];

/** A kustomization or a component, and what it lists. All paths are real paths. */
export interface Kustomization {
  file: RelatedFile;
  folder: string;
  value: unknown;
  /** The files under `resources`. */
  resourceFiles: string[];
  /** The kustomizations under `resources` and `bases`. */
  bases: Kustomization[];
  components: Kustomization[];
  /** The kustomizations under `transformers`, `generators` and `validators`. They build the configuration of plugins. */
  plugins: Kustomization[];
  /** The kustomizations that list this one as a base or a component. */
  parents: Kustomization[];
  /** True if it does not parse, or also gets objects from a URL, a Helm chart or a generator plugin. */
  hasUnknownObjects: boolean;
}

/** Reads the kustomizations in the folders of `files` and above them, and all those that they include. */
export function readKustomizations(files: ListedFile[]): Promise<Kustomization[]> {
  return readKustomizationsIn(foldersAround(files), new Set(files.map(({ realPath }) => realPath)));
}

/** Reads the kustomizations in `folders`, and all those that they include. `knownFiles` are real paths that exist. */
export async function readKustomizationsIn(
  folders: Iterable<string>,
  knownFiles = new Set<string>(),
): Promise<Kustomization[]> {
  const byFolder = new Map<string, Kustomization>();

  async function readFolder(given: string): Promise<Kustomization | undefined> {
    if (byFolder.has(given)) return byFolder.get(given);
    const name = KUSTOMIZATION_NAMES.find((candidate) => isRegularFile(path.join(given, candidate)));
    if (!name) return undefined;
    const folder = realpathSync.native(given);
    if (byFolder.has(folder)) return byFolder.get(folder);
    const file = await readRelatedFile(realpathSync.native(path.join(folder, name)));
    const value = file.documents.find((document) => document.value)?.value;
    const hasUnknownObjects =
      file.documents.length === 0 || ['helmCharts', 'generators'].some((key) => getFieldByPath(value, [key]));
    const kustomization: Kustomization = {
      file,
      folder,
      value,
      resourceFiles: [],
      bases: [],
      components: [],
      plugins: [],
      parents: [],
      hasUnknownObjects,
    };
    byFolder.set(folder, kustomization);
    for (const key of ['resources', 'bases', 'components']) {
      for (const entry of stringsListedUnder(value, key)) await addEntry(kustomization, key, entry);
    }
    for (const entry of PLUGIN_FIELDS.flatMap((key) => stringsListedUnder(value, key))) {
      const plugin = await readFolder(path.resolve(folder, entry));
      if (plugin) kustomization.plugins.push(plugin);
    }
    return kustomization;
  }

  async function addEntry(parent: Kustomization, key: string, entry: string): Promise<void> {
    const entryPath = path.resolve(parent.folder, entry);
    // Most entries are files of the run, and asking the disk about each of them would be slow.
    const file = knownFiles.has(entryPath) ? entryPath : realFileIn(parent.folder, entry);
    const child = file ? undefined : await readFolder(entryPath);
    if (file) parent.resourceFiles.push(file);
    else if (!child) parent.hasUnknownObjects = true;
    // Kustomize rejects a circle. Leaving out the entry that closes it lets every walk of the graph end.
    else if (!includedKustomizations(child).has(parent)) {
      (key === 'components' ? parent.components : parent.bases).push(child);
      child.parents.push(parent);
    }
  }

  for (const folder of folders) await readFolder(folder);
  return [...byFolder.values()];
}

/** The folders of the files, and all the folders above them. */
function foldersAround(files: ListedFile[]): Set<string> {
  const filePaths = files.filter((file) => file.path !== '-').flatMap((file) => [file.path, file.realPath]);
  return new Set([...new Set(filePaths.map((file) => path.dirname(file)))].flatMap(folderAndParents));
}

/** The kustomization itself, and its bases and components at any depth. */
export function includedKustomizations(kustomization: Kustomization): Set<Kustomization> {
  const included = new Set([kustomization]);
  for (const { bases, components } of included) for (const child of [...bases, ...components]) included.add(child);
  return included;
}

/**
 * The kustomizations that transform a resource of this one, in the order in which kustomize runs them.
 * There is one list for each overlay that includes it. A component runs before the kustomization that lists it.
 */
export function transformOrders(kustomization: Kustomization, afterComponent?: Kustomization): Kustomization[][] {
  const { components, parents } = kustomization;
  const remaining = components.slice(afterComponent ? components.indexOf(afterComponent) + 1 : 0);
  const own = [...remaining.flatMap(withComponents), kustomization];
  if (parents.length === 0) return [own];
  return parents.flatMap((parent) => transformOrders(parent, kustomization)).map((later) => [...own, ...later]);
}

function withComponents(kustomization: Kustomization): Kustomization[] {
  return [...kustomization.components.flatMap(withComponents), kustomization];
}

export function stringsListedUnder(value: unknown, key: string): string[] {
  return [getFieldByPath(value, [key])].flat().filter((entry) => typeof entry === 'string');
}

/** The real path of an entry, if it names a file, itself or under `path`. Other entries are folders, URLs or inline patches. */
export function realFileIn(folder: string, entry: unknown): string | undefined {
  const name = getFieldByPath(entry, ['path']) ?? entry;
  const file = typeof name === 'string' ? path.resolve(folder, name) : undefined;
  return file && isRegularFile(file) ? realpathSync.native(file) : undefined;
}
