import { valueAsText } from '../../formats/json.ts';
import { parseYaml } from '../../formats/yaml.ts';
import { isAnnotationMapName, type MapRole, roleOfMap, roleOfPatchedMap } from '../../model/annotation-maps/role.ts';
import { walkValues } from '../../model/annotation-maps/walk.ts';
import { isRecord, type StringMap } from '../../model/object.ts';
import { type ValuePath, valueAtPath } from '../../model/value-path.ts';
import type { SourceDocument } from '../read/documents.ts';
import { isUnrenderedTemplate } from '../read/manifest.ts';
import { parseEmbeddedYaml } from './embedded.ts';
import { parseJsonPointer } from './json-pointer.ts';
import type { NestedPath } from './nested-path.ts';
import { isTrimmedString, valueWithOpenBlock } from './open-block.ts';

/** A map of annotations anywhere in a document: in an object's metadata, a pod template, Helm values or a patch. */
export interface AnnotationMap {
  nestedPath: NestedPath;
  role: MapRole;
  /** Every key, in the order of the file. Each is in `entries` or in `deletedKeys`. */
  keys: string[];
  /** The values as they are written in the file. */
  entries: StringMap;
  /** The keys that are `null`, and the key of a JSON patch operation that has no value. */
  deletedKeys: string[];
  /**
   * Present only for a JSON patch operation on one annotation. It tells which field of the operation names the annotation.
   * `nestedPath` then leads to the operation, and not to a map.
   */
  jsonPatchField?: 'path' | 'from';
}

type DocumentContent = Pick<SourceDocument, 'text' | 'value'>;

const INLINE_PATCH_FIELDS = new Set<unknown>(['patch', 'patches', 'jsonOp']);
const INLINE_LISTS = new Set<unknown>(['patchesStrategicMerge', 'transformers']);

/**
 * Every map in a document that is named like annotations, in order and with any role.
 * A map that is shared through YAML aliases is listed once for each use.
 */
export function annotationMapsIn(source: DocumentContent): AnnotationMap[] {
  return findMaps(
    source,
    (path) => [path],
    (text) => text,
  );
}

/** For YAML in a string, `nestedPathTo` adds the way to that string, and `unmask` restores its template expressions. */
function findMaps(
  source: DocumentContent,
  nestedPathTo: (path: ValuePath) => NestedPath,
  unmask: (text: string) => string,
): AnnotationMap[] {
  // Without its first letter, the word matches both `annotations` and names such as `podAnnotations`.
  if (!source.text.includes('nnotations') || isUnrenderedTemplate(source)) return [];
  const maps: AnnotationMap[] = [];
  let documentWithStringValues: unknown;

  /** A number or a boolean is read again as text, so that `1.10` does not become `1.1`. */
  function valueAsWritten(value: unknown, path: ValuePath): string {
    if (typeof value === 'string') return value;
    documentWithStringValues ??= parseYaml(source.text, { asText: true });
    return valueAsText(valueAtPath(documentWithStringValues, path) ?? value);
  }

  function addMap(
    map: Record<string, unknown>,
    path: ValuePath,
    role: MapRole,
    jsonPatchField?: 'path' | 'from',
  ): void {
    const keys = Object.keys(map);
    const entries = keys
      .filter((key) => map[key] !== null)
      .map((key) => [unmask(key), unmask(valueAsWritten(map[key], [...path, jsonPatchField ? 'value' : key]))]);
    maps.push({
      nestedPath: nestedPathTo([...path]),
      role,
      keys: keys.map(unmask),
      entries: Object.fromEntries(entries),
      deletedKeys: keys.filter((key) => map[key] === null).map(unmask),
      jsonPatchField,
    });
  }

  function addJsonPatchOperation(operation: Record<string, unknown>, path: ValuePath): void {
    for (const pointerField of ['path', 'from'] as const) {
      const keys = parseJsonPointer(operation[pointerField]);
      const value = pointerField === 'path' ? (operation.value ?? null) : null;
      if (isAnnotationMapName(keys.at(-1)) && isRecord(value))
        addMap(value, [...path, 'value'], roleOfPatchedMap(keys));
      else if (isAnnotationMapName(keys.at(-2))) {
        addMap({ [keys.at(-1) as string]: value }, path, roleOfPatchedMap(keys.slice(0, -1)), pointerField);
      }
    }
  }

  function addMapsInString(text: string, path: ValuePath): void {
    const embedded = parseEmbeddedYaml(text);
    const pathToString = nestedPathTo([...path]);
    const unmaskBoth = (part: string) => unmask(embedded.unmask(part));
    for (const [index, document] of embedded.documents.entries()) {
      const isTrimmed = isTrimmedString(path) && index === embedded.documents.length - 1;
      const content = { text: document.text, value: valueWithOpenBlock(document, isTrimmed) };
      for (const map of findMaps(content, (inner) => [...pathToString, [index, ...inner]], unmaskBoth)) maps.push(map);
    }
  }

  walkValues(source.value, (value, path) => {
    if (typeof value === 'string' && isEmbeddedYamlPath(path)) addMapsInString(value, path);
    if (!isRecord(value)) return;
    if (isAnnotationMapName(path.at(-1))) addMap(value, path, roleOfMap(source.value, path));
    if (typeof path.at(-1) === 'number' && typeof value.op === 'string') addJsonPatchOperation(value, path);
  });
  return maps;
}

/** Whether a string at this path contains YAML: an inline patch of kustomize, Flux or Argo CD, or Argo CD's Helm values. */
export function isEmbeddedYamlPath(path: ValuePath): boolean {
  const [parent, key] = [path.at(-2), path.at(-1)];
  return INLINE_PATCH_FIELDS.has(key) || INLINE_LISTS.has(parent) || (parent === 'helm' && key === 'values');
}
