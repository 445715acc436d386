import { manifestRef } from '../../manifests/read/manifest.ts';
import { ManifestReader, type ManifestReadOptions } from '../../manifests/read/reader.ts';
import { type Diagnostic, warning } from '../../model/diagnostics/diagnostic.ts';
import { isNamespaceName, isObjectName } from '../../model/keys.ts';
import { type ObjectRef, typeAndNameWithLocation } from '../../model/object.ts';
import { UsageError } from '../../util/errors.ts';

/** For `-f` without `--local` or `--in-place`: reads the manifests only to learn which live objects they name. */
export async function objectsNamedByManifests(
  options: ManifestReadOptions,
): Promise<{ refs: ObjectRef[]; diagnostics: Diagnostic[] }> {
  const reader = new ManifestReader(options);
  const refs: ObjectRef[] = [];
  for await (const { path, documents } of reader.read()) {
    for (const { object } of documents.flatMap(({ manifests }) => manifests)) {
      const ref = manifestRef(object, path);
      if (!object.metadata.name || !isObjectName(ref.name) || !isNamespaceName(ref.namespace ?? 'default')) {
        throw new UsageError(
          `${typeAndNameWithLocation(ref)} has no valid name or namespace, so it cannot be looked up in the cluster`,
          'To edit the manifest itself, add --local.',
        );
      }
      refs.push(ref);
    }
  }
  const folders = reader.skippedCacheFolders;
  const cacheWarnings = folders.length > 0 ? [warning('cache-folder-not-read', { folders })] : [];
  return { refs, diagnostics: [...reader.diagnostics, ...cacheWarnings] };
}
