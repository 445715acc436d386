import { getFieldByPath } from '../../model/object.ts';
import { type ValuePath, valueAtPath } from '../../model/value-path.ts';
import { YamlLocator } from '../edit/yaml-locator.ts';
import { parseEmbeddedDocuments } from '../nested/embedded.ts';
import { parseJsonPointer } from '../nested/json-pointer.ts';
import type { NestedPath } from '../nested/nested-path.ts';
import type { SourceDocument } from '../read/documents.ts';
import { type RelatedFile, readRelatedFile } from '../read/related-files.ts';
import { type Kustomization, realFileIn, stringsListedUnder } from './kustomization-graph.ts';

/** One patch, inline or in a file, with the target that its list gives it. */
export interface ListedPatch {
  /** The file that has the text of the patch. */
  file: string;
  target: unknown;
  /** The parsed documents of the patch. */
  bodies: unknown[];
  /** Empty for a strategic merge patch. */
  operations: PatchOperation[];
  /** True if it runs after its kustomization has set names, namespaces, labels and annotations. */
  runsLast: boolean;
}

export interface PatchOperation {
  op: string;
  /** The keys of the `path` pointer. */
  path: string[];
  from?: string[];
  value: unknown;
  /** Where the operation is in its document. */
  nestedPath: NestedPath;
  line: () => number;
}

type TextFile = Pick<RelatedFile, 'path' | 'text'>;

/** The patches that a kustomization lists, itself or through the files under `transformers`. */
export async function readListedPatches({ file, folder, value }: Kustomization): Promise<ListedPatch[]> {
  const patches: ListedPatch[] = [];

  async function addEntry(listedIn: RelatedFile, source: SourceDocument, entryPath: ValuePath, runsLast: boolean) {
    const entry = valueAtPath(source.value, entryPath);
    const patchPath = realFileIn(folder, entry);
    if (!patchPath) return patches.push(inlinePatchAt(listedIn, source, entryPath, runsLast));
    const patchFile = await readRelatedFile(patchPath);
    const { path, documents } = patchFile;
    const operations = documents.flatMap((document) => operationsIn(document.value, patchFile, document, [[]]));
    const bodies = documents.map((document) => document.value);
    return patches.push({ file: path, target: getFieldByPath(entry, ['target']), bodies, operations, runsLast });
  }

  for (const source of file.documents) {
    for (const key of ['patchesStrategicMerge', 'patches', 'patchesJson6902']) {
      for (const entryPath of pathsOfItems(source, [key])) {
        await addEntry(file, source, entryPath, key === 'patchesJson6902');
      }
    }
  }
  for (const entry of stringsListedUnder(value, 'transformers')) {
    const transformer = await readRelatedFile(realFileIn(folder, entry) ?? '');
    for (const source of transformer.documents) await addEntry(transformer, source, [], true);
  }
  return patches;
}

/** The inline patches of a Flux Kustomization, or of an Argo CD Application or ApplicationSet. */
export function deploymentToolPatchesIn(file: TextFile, source: SourceDocument): ListedPatch[] {
  const apiVersion = String(getFieldByPath(source.value, ['apiVersion']));
  let lists: ValuePath[] = [];
  if (apiVersion.startsWith('kustomize.toolkit.fluxcd.io/')) lists = [['spec', 'patches']];
  if (apiVersion.startsWith('argoproj.io/')) {
    lists = [['spec'], ['spec', 'template', 'spec']]
      .flatMap((spec) => [[...spec, 'source'], ...pathsOfItems(source, [...spec, 'sources'])])
      .map((sourcePath) => [...sourcePath, 'kustomize', 'patches']);
  }
  return lists.flatMap((list) => pathsOfItems(source, list)).map((entry) => inlinePatchAt(file, source, entry, false));
}

function pathsOfItems(source: SourceDocument, listPath: ValuePath): ValuePath[] {
  const list = valueAtPath(source.value, listPath);
  return Array.isArray(list) ? list.map((_, index) => [...listPath, index]) : [];
}

function inlinePatchAt(file: TextFile, source: SourceDocument, entryPath: ValuePath, runsLast: boolean): ListedPatch {
  const textPath = [[...entryPath, 'patch'], [...entryPath, 'jsonOp'], entryPath].find(
    (candidate) => typeof valueAtPath(source.value, candidate) === 'string',
  );
  const documents = textPath ? parseEmbeddedDocuments(valueAtPath(source.value, textPath) as string) : [];
  const bodies = documents.map(({ value }) => value);
  return {
    file: file.path,
    target: valueAtPath(source.value, [...entryPath, 'target']),
    bodies,
    operations: bodies.flatMap((body, index) => operationsIn(body, file, source, [textPath ?? [], [index]])),
    runsLast,
  };
}

function operationsIn(body: unknown, { text }: TextFile, source: SourceDocument, bodyPath: NestedPath) {
  return (Array.isArray(body) ? body : []).flatMap((item, index): PatchOperation | [] => {
    const [op, path, from, value] = ['op', 'path', 'from', 'value'].map((key) => getFieldByPath(item, [key]));
    if (typeof op !== 'string' || typeof path !== 'string') return [];
    const nestedPath = bodyPath.with(-1, [...(bodyPath.at(-1) ?? []), index]);
    return {
      op,
      path: parseJsonPointer(path).slice(1),
      from: op === 'move' || op === 'copy' ? parseJsonPointer(from).slice(1) : undefined,
      value,
      nestedPath,
      line: () => new YamlLocator(text).lineOf(source, nestedPath),
    };
  });
}
