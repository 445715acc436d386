import { realpathSync } from 'node:fs';
import path from 'node:path';
import { getFieldByPath } from '../../model/object.ts';
import { UsageError } from '../../util/errors.ts';
import { parseDocuments, readManifestText } from './documents.ts';
import { folderAndParents, isRegularFile, type ManifestFile } from './files.ts';

const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** The real paths of the patch files that are listed by any kustomization in the folders of `files`, or above them. */
export async function findPatchFiles(files: ManifestFile[]): Promise<Set<string>> {
  const filePaths = files.filter((file) => file.path !== '-').flatMap((file) => [file.path, file.realPath]);
  const folders = new Set([...new Set(filePaths.map((file) => path.dirname(file)))].flatMap(folderAndParents));
  const patches = new Set<string>();
  for (const folder of folders) {
    for (const kustomization of existingFiles(folder, KUSTOMIZATION_NAMES)) {
      for (const patch of await patchFilesListedIn(kustomization, folder)) patches.add(realpathSync.native(patch));
    }
  }
  return patches;
}

async function patchFilesListedIn(file: string, folder: string, followsTransformers = true): Promise<string[]> {
  let text = '';
  let values: unknown[];
  try {
    text = await readManifestText(file);
    values = parseDocuments(text, file).map(({ value }) => value);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    // The kustomization does not parse, so treat every file that it mentions as a patch.
    return existingFiles(folder, text.split(/[\s"',[\]{}]+/));
  }

  const entriesListedUnder = (key: string) => values.flatMap((value) => getFieldByPath(value, [key]) ?? []);
  // `path` and `paths` are the fields of kustomize's built-in patch transformers.
  const entries = ['patches', 'patchesStrategicMerge', 'path', 'paths'].flatMap(entriesListedUnder);
  const names = entries.map((entry) => getFieldByPath(entry, ['path']) ?? entry);
  const transformers = followsTransformers ? existingFiles(folder, entriesListedUnder('transformers')) : [];
  const patchesOfTransformers = await Promise.all(
    transformers.map((transformer) => patchFilesListedIn(transformer, folder, false)),
  );
  return [...existingFiles(folder, names), ...patchesOfTransformers.flat()];
}

/** The names that are files in the folder. The other names are inline patches, folders or URLs. */
function existingFiles(folder: string, names: unknown[]): string[] {
  return names.flatMap((name) => (typeof name === 'string' ? path.resolve(folder, name) : [])).filter(isRegularFile);
}
