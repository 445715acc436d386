import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ManifestOptions } from '../cli/options.ts';
import { UsageError } from '../errors.ts';
import { parseDocuments } from '../manifests/documents.ts';
import type { ParsedFile } from '../manifests/edit-file.ts';
import { listFiles, type ManifestFile } from '../manifests/files.ts';
import { manifestsIn } from '../manifests/manifest.ts';
import { isNamespaceName, isObjectName } from '../model/keys.ts';
import { fullName, type KubeObject, type ObjectRef, refOf } from '../model/object.ts';
import type { Terminal } from '../output/terminal.ts';
import { readText } from '../read-text.ts';

const MAX_MANIFEST_MEBIBYTES = 16;

/** One file at a time, since syntax trees are large. A file that does not parse is an error only if it was named. */
export async function* readManifests(
  { paths, recursive }: ManifestOptions,
  terminal: Terminal,
): AsyncGenerator<ParsedFile & ManifestFile> {
  for (const [index, file] of listFiles(paths, recursive).entries()) {
    let parsed: ParsedFile & ManifestFile = { ...file, text: '', documents: [] };
    try {
      const text = await readText(file.path, MAX_MANIFEST_MEBIBYTES);
      const sources = parseDocuments(text, file.path === '-' ? 'standard input' : file.path);
      parsed = { ...file, text, documents: sources.map((source) => ({ source, manifests: manifestsIn(source) })) };
    } catch (error) {
      if (file.direct || !(error instanceof UsageError)) throw error;
      terminal.warn({ message: `left alone: ${error.message}` });
    }
    yield parsed;
    // Lets a signal, and the spinner, get a word in.
    if (index % 32 === 0) await nextTurn();
  }
}

/** The live objects that manifests name. */
export async function namedObjects(sources: ManifestOptions, terminal: Terminal): Promise<ObjectRef[]> {
  const refs: ObjectRef[] = [];
  for await (const { path, documents } of readManifests(sources, terminal)) {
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
  return refs;
}

export function manifestRef(object: KubeObject, file: string): ObjectRef {
  const ref = refOf(object);
  const { name, generateName, namespace } = object.metadata;
  return { ...ref, name: name || (generateName ?? ''), namespace: namespace ? String(namespace) : undefined, file };
}
