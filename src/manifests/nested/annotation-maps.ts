import { parseYaml } from '../../formats/yaml.ts';
import { isRecord, type StringMap } from '../../model/object.ts';
import { DELETION_MARKER } from '../edit/scalars.ts';
import type { SourceDocument } from '../read/documents.ts';
import { isUnrenderedTemplate, valueAsText } from '../read/manifest.ts';
import { valueAtPath, type YamlPath } from '../read/yaml-path.ts';
import { parseEmbeddedYaml } from './embedded.ts';
import { parseJsonPointer } from './json-pointer.ts';
import type { NestedPath } from './nested-path.ts';

/** A map of annotations anywhere in a document: in an object's metadata, a pod template, Helm values or a patch. */
export interface AnnotationMap {
  nestedPath: NestedPath;
  /**
   * The values as they are written in the file. A key has the deletion marker as its value if a patch deletes the key,
   * or names the key without giving it a value.
   */
  entries: StringMap;
  /**
   * Set if this is a JSON patch operation on one annotation. It tells which field of the operation names the annotation.
   * The nested path then leads to the operation.
   */
  jsonPatchField?: 'path' | 'from';
}

type DocumentContent = Pick<SourceDocument, 'text' | 'value'>;

/** The fields of a ConfigMap or a Secret that hold the user's data, which is never searched for annotations. */
const DATA_FIELDS = new Set(['data', 'stringData', 'binaryData']);
const INLINE_PATCH_FIELDS = new Set<unknown>(['patch', 'patches', 'jsonOp']);

/** Every annotation map in a document, in order. A map that is shared through YAML aliases is listed once for each use. */
export function annotationMapsIn(source: DocumentContent): AnnotationMap[] {
  return findMaps(source, [], []);
}

/** Finds a document's annotation maps. If it is in a string, `outerPaths` leads there, and `pathPrefix` has its index. */
function findMaps(source: DocumentContent, outerPaths: NestedPath, pathPrefix: YamlPath): AnnotationMap[] {
  // Without its first letter, the word matches both `annotations` and names such as `podAnnotations`.
  if (!source.text.includes('nnotations') || isUnrenderedTemplate(source)) return [];
  const maps: AnnotationMap[] = [];
  const path: YamlPath = [];
  const isJsonSchema = isRecord(source.value) && String(source.value.$schema).includes('json-schema.org');
  const nestedPathTo = (...subpath: YamlPath): NestedPath => [...outerPaths, [...pathPrefix, ...path, ...subpath]];
  let documentWithStringValues: unknown;

  /** A number or a boolean is read again as text, so that `1.10` does not become `1.1`. */
  function valueAsWritten(value: unknown, ...subpath: YamlPath): string {
    if (typeof value === 'string' || value === null) return value ?? DELETION_MARKER;
    documentWithStringValues ??= parseYaml(source.text, { asText: true });
    return valueAsText(valueAtPath(documentWithStringValues, [...path, ...subpath]) ?? value);
  }

  function addMap(map: Record<string, unknown>, ...subpath: YamlPath): void {
    const entries = Object.entries(map).map(([key, value]) => [key, valueAsWritten(value, ...subpath, key)]);
    maps.push({ nestedPath: nestedPathTo(...subpath), entries: Object.fromEntries(entries) });
  }

  function addJsonPatchOperation(operation: Record<string, unknown>): void {
    for (const pointerField of ['path', 'from'] as const) {
      const keys = parseJsonPointer(operation[pointerField]);
      const value = pointerField === 'path' ? (operation.value ?? null) : null;
      if (isAnnotationMapName(keys.at(-1)) && isRecord(value)) addMap(value, 'value');
      else if (isAnnotationMapName(keys.at(-2))) {
        const entries = { [keys.at(-1) as string]: valueAsWritten(value, 'value') };
        maps.push({ nestedPath: nestedPathTo(), entries, jsonPatchField: pointerField });
      }
    }
  }

  function addMapsInString(text: string): void {
    const { documents, unmask } = parseEmbeddedYaml(text);
    for (const map of documents.flatMap((document, index) => findMaps(document, nestedPathTo(), [index]))) {
      const entries = Object.entries(map.entries).map(([key, value]) => [unmask(key), unmask(value)]);
      maps.push({ ...map, entries: Object.fromEntries(entries) });
    }
  }

  function visit(value: unknown): void {
    if (typeof value === 'string' && isEmbeddedYamlPath(path)) addMapsInString(value);
    if (typeof value !== 'object' || value === null) return;
    if (isRecord(value) && isAnnotationMapName(path.at(-1))) addMap(value);
    if (isRecord(value) && typeof path.at(-1) === 'number' && typeof value.op === 'string')
      addJsonPatchOperation(value);

    const hasUserData = isRecord(value) && (value.kind === 'ConfigMap' || value.kind === 'Secret');
    for (const [key, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      if (key === 'openAPIV3Schema' || (hasUserData && DATA_FIELDS.has(key as string))) continue;
      path.push(key);
      visit(child);
      path.pop();
    }
  }

  if (!isJsonSchema) visit(source.value);
  return maps;
}

function isAnnotationMapName(key: unknown): boolean {
  return typeof key === 'string' && (key === 'annotations' || key.endsWith('Annotations'));
}

/** Whether a string at this path contains YAML: an inline patch of kustomize, Flux or Argo CD, or Argo CD's Helm values. */
export function isEmbeddedYamlPath(path: YamlPath): boolean {
  const [parent, key] = [path.at(-2), path.at(-1)];
  return INLINE_PATCH_FIELDS.has(key) || parent === 'patchesStrategicMerge' || (parent === 'helm' && key === 'values');
}
