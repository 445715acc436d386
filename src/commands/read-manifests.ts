import type { ManifestOptions } from '../cli/options.ts';
import { type Notice, UsageError } from '../errors.ts';
import { ManifestReader } from '../manifests/reader.ts';
import { isNamespaceName, isObjectName } from '../model/keys.ts';
import { fullName, type KubeObject, type ObjectRef, refOf } from '../model/object.ts';
import type { Terminal } from '../output/terminal.ts';
import { sampled } from '../wording.ts';

/** The live objects that manifests name, and the manifests that cannot be read. */
export async function namedObjects(
  sources: ManifestOptions,
  terminal: Terminal,
): Promise<{ refs: ObjectRef[]; problems: Notice[] }> {
  const reader = new ManifestReader(sources);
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
  for (const warning of reader.warnings(terminal.verbose)) terminal.warn(warning);
  if (reader.caches.length > 0) terminal.warn({ message: `caches not read: ${sampled(reader.caches, 3)}` });
  return { refs, problems: reader.problems };
}

export function manifestRef(object: KubeObject, file: string): ObjectRef {
  const ref = refOf(object);
  const { name, generateName, namespace } = object.metadata;
  return { ...ref, name: name || (generateName ?? ''), namespace: namespace ? String(namespace) : undefined, file };
}
