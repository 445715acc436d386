import { manifestRef } from '../../manifests/read/manifest.ts';
import { ManifestReader, type ManifestReadOptions } from '../../manifests/read/reader.ts';
import { type Diagnostic, warning } from '../../model/diagnostics/diagnostic.ts';
import { isNamespaceName, isObjectName } from '../../model/keys.ts';
import { type KubeObject, type ObjectRef, typeAndNameWithLocation } from '../../model/object.ts';
import { UsageError } from '../../util/errors.ts';

export interface NamedObjects {
  refs: ObjectRef[];
  diagnostics: Diagnostic[];
  /** True if `-f` names files that a kustomization builds. */
  isKustomizeTree?: boolean;
}

/** For `-f` without `--local` or `--in-place`: reads the manifests only to learn which live objects they name. */
export async function objectsNamedByManifests(options: ManifestReadOptions): Promise<NamedObjects> {
  const reader = new ManifestReader(options);
  const refs: ObjectRef[] = [];
  for await (const { path, documents } of reader.read()) {
    for (const { object } of documents.flatMap(({ manifests }) => manifests)) {
      refs.push(checkNamesLiveObject(object, manifestRef(object, path)));
    }
  }
  const diagnostics = [...reader.diagnostics, ...cacheFolderWarnings(reader.skippedCacheFolders)];
  return { refs, diagnostics, isKustomizeTree: reader.isKustomizeTree };
}

/** Returns `ref`, if a cluster can be asked for it. */
export function checkNamesLiveObject(object: KubeObject, ref: ObjectRef): ObjectRef {
  if (object.metadata.name && isObjectName(ref.name) && isNamespaceName(ref.namespace ?? 'default')) return ref;
  throw new UsageError(
    `${typeAndNameWithLocation(ref)} has no valid name or namespace, so it cannot be looked up in the cluster`,
    'To edit the manifest itself, add --local.',
  );
}

export function cacheFolderWarnings(folders: string[]): Diagnostic[] {
  return folders.length > 0 ? [warning('cache-folder-not-read', { folders })] : [];
}
