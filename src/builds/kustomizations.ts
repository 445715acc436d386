import { realpathSync } from 'node:fs';
import path from 'node:path';
import { KUSTOMIZATION_NAMES } from '../manifests/kustomize/file-names.ts';
import { type Kustomization, readKustomizationsIn } from '../manifests/kustomize/kustomization-graph.ts';
import { filesListedBy } from '../manifests/kustomize/listed-files.ts';
import { filesAt } from '../manifests/read/files.ts';
import { apiGroupOf, getFieldByPath } from '../model/object.ts';
import type { Build, KustomizeBuild } from './build.ts';
import { displayPath, isInFolder } from './repository.ts';

/**
 * A build for each kustomization in `folder` or below it that is not a Component, and that no other one there includes.
 * Adds the cache folders that were not searched to `skippedCaches`.
 */
export async function rootBuildsBelow(folder: string, skippedCaches = new Set<string>()): Promise<KustomizeBuild[]> {
  const files = filesAt(folder, true, skippedCaches);
  const folders = files
    .filter((file) => KUSTOMIZATION_NAMES.includes(path.basename(file.path)))
    .map((file) => realpathSync.native(path.dirname(file.path)));
  const all = await readKustomizationsIn(folders, new Set(files.map(({ realPath }) => realPath)));
  const byFolder = new Map(all.map((kustomization) => [kustomization.folder, kustomization]));
  const below = [...new Set(folders)].flatMap((found) => byFolder.get(found) ?? []);
  // Each set begins with the kustomization itself.
  const included = new Set(below.flatMap((kustomization) => [...kustomizationsReadBy(kustomization)].slice(1)));
  return below
    .filter((kustomization) => !included.has(kustomization) && canBeBuilt(kustomization))
    .map((kustomization) => ({ is: 'kustomization', name: displayPath(kustomization.folder), kustomization }));
}

/** Flux has a resource of the kind Kustomization, and its manifest may have the same file name. */
function canBeBuilt({ value }: Kustomization): boolean {
  const apiVersion = String(getFieldByPath(value, ['apiVersion']));
  return getFieldByPath(value, ['kind']) !== 'Component' && apiGroupOf(apiVersion) !== 'kustomize.toolkit.fluxcd.io';
}

/** The kustomization itself, and all those that kustomize reads to build it, also for the configuration of plugins. */
export function kustomizationsReadBy(kustomization: Kustomization): Set<Kustomization> {
  const read = new Set([kustomization]);
  for (const { bases, components, plugins } of read) {
    for (const child of [...bases, ...components, ...plugins]) read.add(child);
  }
  return read;
}

/** The real paths of the YAML files that a kustomization is known to read. */
export async function filesIncludedBy({ kustomization }: KustomizeBuild): Promise<string[]> {
  const read = [...kustomizationsReadBy(kustomization)];
  return [...read.map(({ file }) => file.path), ...(await filesListedBy(read)).yaml];
}

/** The builds whose output may change with one of `files`, which are real paths. In doubt, a build is among them. */
export async function buildsAffectedBy<B extends Build>(files: Iterable<string>, builds: B[]): Promise<B[]> {
  const changed = [...files];
  const affected: B[] = [];
  for (const build of changed.length > 0 ? builds : []) {
    if (build.is === 'command' || (await mayRead(build.kustomization, changed))) affected.push(build);
  }
  return affected;
}

/** Kustomize reads files only below the folder of a kustomization, and a remote base reads no local file. */
async function mayRead(kustomization: Kustomization, files: string[]): Promise<boolean> {
  const read = [...kustomizationsReadBy(kustomization)];
  if (read.some(({ file }) => file.documents.length === 0)) return true;
  if (read.some(({ folder }) => files.some((file) => isInFolder(folder, file)))) return true;
  // A kustomization that lists a file elsewhere does not build here, but its owner may use --load-restrictor.
  const listed = await filesListedBy(read);
  return files.some((file) => listed.yaml.has(file));
}
