import { parseYaml } from '../../formats/yaml.ts';
import { parseEmbeddedDocuments } from '../../manifests/nested/embedded.ts';
import type { NestedPath } from '../../manifests/nested/nested-path.ts';
import type { SourceDocument } from '../../manifests/read/documents.ts';
import { isUnrenderedTemplate, manifestsIn } from '../../manifests/read/manifest.ts';
import type { RelatedFile } from '../../manifests/read/related-files.ts';
import { walkValues } from '../../model/annotation-maps/walk.ts';
import { getFieldByPath, isRecord } from '../../model/object.ts';
import { textOfValue, toKeyValue } from '../../model/typed-value.ts';
import { pathStartsWith, type ValuePath, valueAtPath } from '../../model/value-path.ts';
import type { LayerKind, SourcePlace } from './layer.ts';
import { keyAsTyped } from './rewrite-text.ts';

/** How a build uses a file, as far as the file's content does not show it. */
export type FileRole = 'kustomization' | 'patch' | 'other';

/** A whole document, an item of a List, or a document in a string, such as an inline patch. */
export interface SourcePart {
  /** A kustomization has the kind `common`. */
  place: SourcePlace;
  value: unknown;
  /** The paths in `value` that are parts of their own. */
  innerParts?: ValuePath[];
  /** The scalar at a path in `value`, as it is typed: `1.10` and not `1.1`. */
  textAt: (path: ValuePath) => string;
}

const INLINE_PATCH_LISTS = new Set<unknown>(['patchesStrategicMerge', 'paths', 'patches']);
const INLINE_PLUGIN_LISTS = new Set<unknown>(['transformers', 'generators']);

export function partsOfFile(file: RelatedFile, role: FileRole): SourcePart[] {
  return file.documents.flatMap((source) => partsOfDocument({ file, source, nestedPath: [[]] }, source, role));
}

/** The nested path of a value inside a place. */
export function pathBelow({ nestedPath }: Pick<SourcePlace, 'nestedPath'>, path: ValuePath): NestedPath {
  return nestedPath.with(-1, [...(nestedPath.at(-1) ?? []), ...path]);
}

function partsOfDocument(top: Omit<SourcePlace, 'kind'>, document: SourceDocument, role: FileRole): SourcePart[] {
  const { value } = document;
  if (typeof value !== 'object' || value === null || isUnrenderedTemplate(document)) return [];
  let asText: unknown;
  const partAt = (kind: LayerKind, start: ValuePath = []): SourcePart => ({
    place: { ...top, kind, nestedPath: pathBelow(top, start) },
    value: valueAtPath(value, start),
    textAt(path) {
      const scalar = valueAtPath(value, [...start, ...path]);
      if (typeof scalar === 'string') return scalar;
      if (typeof scalar === 'object') return textOfValue(toKeyValue(scalar)) ?? 'null';
      asText ??= parseYaml(document.text, { asText: true });
      const typed = [...start, ...path].reduce((parent, key) => valueAtPath(parent, [keyAsTyped(parent, key)]), asText);
      return String(typed ?? scalar);
    },
  });

  if (Array.isArray(value)) return [partAt(isJsonPatch(value) ? 'json patch' : 'values')];
  if (role === 'kustomization' || getFieldByPath(value, ['apiVersion']) === 'builtin') {
    return [partAt(role === 'kustomization' ? 'common' : 'transformer'), ...partsInStrings(top, value)];
  }
  const kind = role === 'patch' ? 'strategic patch' : 'manifest';
  const manifests = manifestsIn(document);
  if (manifests.length > 0) return manifests.map(({ path }) => partAt(kind, path));
  if (role === 'patch') return [partAt(kind)];
  const objects = pathsOfListedObjects(value);
  return [{ ...partAt('values'), innerParts: objects }, ...objects.map((path) => partAt('manifest', path))];
}

function partsInStrings(top: Omit<SourcePlace, 'kind'>, configuration: unknown): SourcePart[] {
  const parts: SourcePart[] = [];
  walkValues(configuration, (text, path) => {
    const isPatch =
      path.at(-1) === 'patch' || path.at(-1) === 'jsonOp' || INLINE_PATCH_LISTS.has(path.at(-2) ?? path[0]);
    if (typeof text !== 'string' || !(isPatch || INLINE_PLUGIN_LISTS.has(path[0]))) return;
    for (const [index, document] of parseEmbeddedDocuments(text).entries()) {
      const nestedPath = [...pathBelow(top, path), [index]];
      parts.push(...partsOfDocument({ ...top, nestedPath }, document, isPatch ? 'patch' : 'other'));
    }
  });
  return parts;
}

/** Many charts print a list of whole objects from their values, such as `extraObjects`. */
function pathsOfListedObjects(values: unknown): ValuePath[] {
  const paths: ValuePath[] = [];
  walkValues(values, (item, path) => {
    const isObject = isRecord(item) && typeof item.kind === 'string' && 'apiVersion' in item && isRecord(item.metadata);
    const isInFound = paths.some((found) => pathStartsWith(path, found));
    if (isObject && typeof path.at(-1) === 'number' && !isInFound) paths.push([...path]);
  });
  return paths;
}

export function isInInnerPart({ innerParts = [] }: SourcePart, path: ValuePath): boolean {
  return innerParts.some((inner) => pathStartsWith(path, inner));
}

function isJsonPatch(items: unknown[]): boolean {
  return items.length > 0 && items.every((item) => isRecord(item) && 'op' in item && 'path' in item);
}
