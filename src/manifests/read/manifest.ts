import { valueAsText } from '../../formats/json.ts';
import { parseYaml } from '../../formats/yaml.ts';
import { type Change, objectAfterChanges } from '../../model/change.ts';
import { type Field, mapFields, readAnnotationsOrLabels } from '../../model/field.ts';
import {
  apiGroupOf,
  getFieldByPath,
  isRecord,
  type KubeObject,
  type ObjectRef,
  toObjectRef,
} from '../../model/object.ts';
import type { ValuePath } from '../../model/value-path.ts';
import type { SourceDocument } from './documents.ts';

/** A Kubernetes object in a document. */
export interface Manifest {
  object: KubeObject;
  /** The path to the object. It is empty for a whole document, and like `['items', 0]` for an item of a List. */
  path: ValuePath;
  /** The annotations and labels whose YAML values are not strings. In `object` they are converted to strings. */
  nonStringEntries: { field: Field; key: string; value: unknown }[];
  /** True for a kustomize patch. There `null` deletes a key, so `object` keeps its `null` values. */
  isPatch?: boolean;
}

export function manifestsIn({ text, value, isPatch }: Omit<SourceDocument, 'offset' | 'outline'>): Manifest[] {
  if (isUnrenderedTemplate({ text, value })) return [];
  const manifests = objectsIn(value, []).map(({ object, path }) => {
    const nonStringEntries = findNonStringEntries(object).filter((entry) => !isPatch || entry.value !== null);
    return { object, path, nonStringEntries, isPatch };
  });
  if (manifests.every(({ nonStringEntries }) => nonStringEntries.length === 0)) return manifests;

  // Parse again with every value as text, so that an annotation written as `1.10` does not become `1.1`.
  const objectsAsWritten = new Map(
    objectsIn(parseYaml(text, { asText: true }), []).map(({ path, object }) => [path.join(), object]),
  );
  return manifests.map((manifest) => {
    const { object, path, nonStringEntries } = manifest;
    const asWritten = objectsAsWritten.get(path.join()) ?? object;
    const toStrings = nonStringEntries.map(({ field, key, value }): Change => {
      const to = value === null ? '' : valueAsText(readAnnotationsOrLabels(asWritten, field)[key] ?? value);
      return { field, key, from: null, to };
    });
    return { ...manifest, object: objectAfterChanges(object, toStrings) };
  });
}

export function manifestRef(object: KubeObject, file?: string): ObjectRef {
  const { name, generateName, namespace } = object.metadata;
  return Object.assign(toObjectRef(object), {
    name: name || (generateName ?? ''),
    namespace: namespace ? String(namespace) : undefined,
    file,
  });
}

function objectsIn(value: unknown, path: ValuePath): Pick<Manifest, 'object' | 'path'>[] {
  if (!isRecord(value)) return [];
  const { apiVersion, kind, items, metadata } = value;
  if (typeof apiVersion !== 'string' || typeof kind !== 'string') return [];
  if (kind.endsWith('List') && Array.isArray(items)) {
    // In a typed list such as a ServiceList, the API server omits the apiVersion and kind of the items.
    const type = kind === 'List' ? {} : { apiVersion, kind: kind.slice(0, -'List'.length) };
    return items.flatMap((item, index) => objectsIn(isRecord(item) && { ...type, ...item }, [...path, 'items', index]));
  }

  const name = getFieldByPath(metadata, ['name']) ?? getFieldByPath(metadata, ['generateName']);
  const configuresKustomize = apiVersion === 'builtin' || apiGroupOf(apiVersion) === 'kustomize.config.k8s.io';
  if (typeof name !== 'string' || name.includes('{{') || configuresKustomize) return [];
  return [{ object: value as KubeObject, path }];
}

function findNonStringEntries(object: KubeObject) {
  return mapFields.flatMap((field) =>
    Object.entries<unknown>(readAnnotationsOrLabels(object, field)).flatMap(([key, value]) =>
      typeof value === 'string' ? [] : { field, key, value },
    ),
  );
}

/** Whether a document is a template that has not been rendered, although it is valid YAML. */
export function isUnrenderedTemplate({ text, value }: Pick<SourceDocument, 'text' | 'value'>): boolean {
  return text.includes('{{') && hasTemplateAction(value);
}

/** YAML reads an unquoted `{{ .Values.x }}` as a map whose key is a map. js-yaml turns that key into a string. */
function hasTemplateAction(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return Object.hasOwn(value, '[object Object]') || Object.values(value).some(hasTemplateAction);
}
