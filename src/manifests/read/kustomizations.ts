import { realpathSync } from 'node:fs';
import path from 'node:path';
import { getFieldByPath } from '../../model/object.ts';
import { UsageError } from '../../util/errors.ts';
import { parseEmbeddedDocuments } from '../nested/embedded.ts';
import { parseDocuments, readManifestText } from './documents.ts';
import { folderAndParents, isRegularFile, type ListedFile } from './files.ts';

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];
/** `path` and `paths` are the fields of kustomize's built-in patch transformers. */
const PATCH_FIELDS = ['patches', 'patchesStrategicMerge', 'path', 'paths'];
/** An entry of these is the configuration of a plugin, which may list more files. */
const PLUGIN_FIELDS = ['transformers', 'generators', 'validators'];
/** The `files` and `envs` of a ConfigMap or Secret generator are not here, because they hold the user's data. */
const OTHER_FIELDS = ['resources', 'bases', 'patchesJson6902', 'replacements', 'configurations', 'crds', 'openapi'];
const HELM_VALUES_FIELDS = ['valuesFile', 'additionalValuesFiles'];

/** The real paths of the files that kustomizations list. */
export interface KustomizeFiles {
  /** The files that kustomize reads as YAML or JSON, whatever their names are. */
  yaml: Set<string>;
  patches: Set<string>;
}

/** Reads every kustomization in the folders of `files`, and above them. */
export async function findKustomizeFiles(files: ListedFile[]): Promise<KustomizeFiles> {
  const found: KustomizeFiles = { yaml: new Set(), patches: new Set() };
  for (const folder of foldersAround(files)) {
    for (const kustomization of existingFiles(folder, KUSTOMIZATION_NAMES)) {
      const values = await readConfiguration(kustomization, folder, found);
      const plugins = entriesUnder(values, PLUGIN_FIELDS);
      for (const file of existingFiles(folder, plugins)) values.push(...(await readConfiguration(file, folder, found)));
      const inlinePlugins = plugins.flatMap((entry) =>
        typeof entry === 'string' ? parseEmbeddedDocuments(entry) : [],
      );
      values.push(...inlinePlugins.map(({ value }) => value));

      const charts = [...values, ...entriesUnder(values, ['helmCharts'])];
      const others = [...plugins, ...entriesUnder(values, OTHER_FIELDS), ...entriesUnder(charts, HELM_VALUES_FIELDS)];
      const patches = existingFiles(folder, entriesUnder(values, PATCH_FIELDS));
      for (const file of patches) found.patches.add(file);
      for (const file of [...patches, ...existingFiles(folder, others)]) found.yaml.add(file);
    }
  }
  return found;
}

/** The folders of the files, and all the folders above them. */
export function foldersAround(files: ListedFile[]): Set<string> {
  const filePaths = files.filter((file) => file.path !== '-').flatMap((file) => [file.path, file.realPath]);
  return new Set([...new Set(filePaths.map((file) => path.dirname(file)))].flatMap(folderAndParents));
}

/** Returns the file's documents. If it does not parse, every file that it mentions is treated as a patch. */
async function readConfiguration(file: string, folder: string, { patches }: KustomizeFiles): Promise<unknown[]> {
  let text = '';
  try {
    text = await readManifestText(file);
    return parseDocuments(text, file).map(({ value }) => value);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    for (const mentioned of existingFiles(folder, text.split(/[\s"',[\]{}]+/))) patches.add(mentioned);
    return [];
  }
}

function entriesUnder(values: unknown[], fields: string[]): unknown[] {
  return fields.flatMap((field) => values.flatMap((value) => getFieldByPath(value, [field]) ?? []));
}

/** The real paths of the entries that name a file. The other entries are inline patches, folders or URLs. */
function existingFiles(folder: string, entries: unknown[]): string[] {
  return entries
    .map((entry) => getFieldByPath(entry, ['path']) ?? entry)
    .flatMap((name) => (typeof name === 'string' ? path.resolve(folder, name) : []))
    .filter(isRegularFile)
    .map((file) => realpathSync.native(file));
}
