import { manifestRef } from '../../manifests/read/manifest.ts';
import { ManifestReader, type ReadOptions } from '../../manifests/read/reader.ts';
import { isNamespaceName, isObjectName } from '../../model/keys.ts';
import { fullName, type ObjectRef } from '../../model/object.ts';
import { listFirstFew } from '../../text/wording.ts';
import { type Notice, UsageError } from '../../util/errors.ts';

/** The live objects that manifests name, and the manifests that cannot be read. */
export async function namedObjects(
  options: ReadOptions,
  isVerbose: boolean,
): Promise<{ refs: ObjectRef[]; problems: Notice[]; warnings: Notice[] }> {
  const reader = new ManifestReader(options);
  const refs: ObjectRef[] = [];
  for await (const { path, documents } of reader.read()) {
    for (const { object } of documents.flatMap(({ manifests }) => manifests)) {
      const ref = manifestRef(object, path);
      if (!object.metadata.name || !isObjectName(ref.name) || !isNamespaceName(ref.namespace ?? 'default')) {
        throw new UsageError(
          `${fullName(ref)} has no valid name or namespace`,
          'To edit the manifest itself, add --local.',
        );
      }
      refs.push(ref);
    }
  }
  const caches = reader.caches.length > 0 ? [{ message: `caches not read: ${listFirstFew(reader.caches, 3)}` }] : [];
  return { refs, problems: reader.problems, warnings: [...reader.warnings(isVerbose), ...caches] };
}
