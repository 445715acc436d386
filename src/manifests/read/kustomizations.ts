import { realpathSync } from 'node:fs';
import path from 'node:path';
import { getPath } from '../../model/object.ts';
import { UsageError } from '../../util/errors.ts';
import { parseDocuments, readManifestText } from './documents.ts';
import { foldersAbove, isRegularFile, type ManifestFile } from './files.ts';

const NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** The real paths of the files that a kustomization or a component, beside or above any of these, uses as patches. */
export async function findPatches(files: ManifestFile[]): Promise<Set<string>> {
  const places = files.filter((file) => file.path !== '-').flatMap((file) => [file.path, file.realPath]);
  const folders = new Set([...new Set(places.map((file) => path.dirname(file)))].flatMap(foldersAbove));
  const patches = new Set<string>();
  for (const folder of folders) {
    for (const kustomization of existing(folder, NAMES)) {
      for (const patch of await patchesOf(kustomization, folder)) patches.add(realpathSync.native(patch));
    }
  }
  return patches;
}

async function patchesOf(file: string, folder: string, followsTransformers = true): Promise<string[]> {
  let text = '';
  let values: unknown[];
  try {
    text = await readManifestText(file);
    values = parseDocuments(text, file).map(({ value }) => value);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    // Any file that it mentions may be a patch.
    return existing(folder, text.split(/[\s"',[\]{}]+/));
  }

  const listed = (key: string) => values.flatMap((value) => getPath(value, [key]) ?? []);
  // `path` and `paths` are those of the built-in patch transformers.
  const entries = ['patches', 'patchesStrategicMerge', 'path', 'paths'].flatMap(listed);
  const names = entries.map((entry) => getPath(entry, ['path']) ?? entry);
  const transformers = followsTransformers ? existing(folder, listed('transformers')) : [];
  const indirect = await Promise.all(transformers.map((transformer) => patchesOf(transformer, folder, false)));
  return [...existing(folder, names), ...indirect.flat()];
}

/** An entry that names no file is an inline patch, a folder or a URL. */
function existing(folder: string, names: unknown[]): string[] {
  return names.flatMap((name) => (typeof name === 'string' ? path.resolve(folder, name) : [])).filter(isRegularFile);
}
