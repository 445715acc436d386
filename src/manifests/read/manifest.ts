import { parseYaml } from '../../formats/yaml.ts';
import { type Change, withChanges } from '../../model/change.ts';
import { type Field, mapFields, readField } from '../../model/field.ts';
import { apiGroupOf, getPath, isRecord, type KubeObject, type ObjectRef, refOf } from '../../model/object.ts';
import type { SourceDocument } from './documents.ts';

/** A Kubernetes object in a document. */
export interface Manifest {
  object: KubeObject;
  /** Where it is: nowhere further for a whole document, or `items` and an index in a List. */
  path: (string | number)[];
  /** The annotations and labels that are not strings in the text. In `object` they are. */
  unquoted: { field: Field; key: string; value: unknown }[];
  /** In a kustomize patch, `null` deletes a key, and stays in `object`. */
  isPatch?: boolean;
}

export function manifestsIn({ text, value, isPatch }: Omit<SourceDocument, 'offset' | 'outline'>): Manifest[] {
  if (isUnrendered({ text, value })) return [];
  const manifests = collect(value, []).map(({ object, path }) => {
    const unquoted = nonStrings(object).filter((entry) => !isPatch || entry.value !== null);
    return { object, path, unquoted, isPatch };
  });
  if (manifests.every(({ unquoted }) => unquoted.length === 0)) return manifests;

  // Annotations and labels count as they were typed, so that `1.10` is not `1.1`.
  const typed = new Map(
    collect(parseYaml(text, { asText: true }), []).map(({ path, object }) => [path.join(), object]),
  );
  return manifests.map((manifest) => {
    const { object, path, unquoted } = manifest;
    const spelled = unquoted.map(({ field, key, value }): Change => {
      return {
        field,
        key,
        from: null,
        to: value === null ? '' : spelling(readField(typed.get(path.join()) ?? object, field)[key] ?? value),
      };
    });
    return { ...manifest, object: withChanges(object, spelled) };
  });
}

export function manifestRef(object: KubeObject, file: string): ObjectRef {
  const ref = refOf(object);
  const { name, generateName, namespace } = object.metadata;
  return { ...ref, name: name || (generateName ?? ''), namespace: namespace ? String(namespace) : undefined, file };
}

function collect(value: unknown, path: Manifest['path']): Pick<Manifest, 'object' | 'path'>[] {
  if (!isRecord(value)) return [];
  const { apiVersion, kind, items, metadata } = value;
  if (typeof apiVersion !== 'string' || typeof kind !== 'string') return [];
  if (kind.endsWith('List') && Array.isArray(items)) {
    // The API server leaves the type off the items of, say, a ServiceList.
    const type = kind === 'List' ? {} : { apiVersion, kind: kind.slice(0, -'List'.length) };
    return items.flatMap((item, index) => collect(isRecord(item) && { ...type, ...item }, [...path, 'items', index]));
  }

  const name = getPath(metadata, ['name']) ?? getPath(metadata, ['generateName']);
  const configuresKustomize = apiVersion === 'builtin' || apiGroupOf(apiVersion) === 'kustomize.config.k8s.io';
  if (typeof name !== 'string' || name.includes('{{') || configuresKustomize) return [];
  return [{ object: value as KubeObject, path }];
}

export function spelling(value: unknown): string {
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

function nonStrings(object: KubeObject) {
  return mapFields.flatMap((field) =>
    Object.entries<unknown>(readField(object, field)).flatMap(([key, value]) =>
      typeof value === 'string' ? [] : { field, key, value },
    ),
  );
}

/** Whether a document is a template that happens to parse. */
export function isUnrendered({ text, value }: Pick<SourceDocument, 'text' | 'value'>): boolean {
  return text.includes('{{') && hasTemplateAction(value);
}

/** To YAML, an unquoted `{{ .Values.x }}` is a map whose key is a map. */
function hasTemplateAction(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return Object.hasOwn(value, '[object Object]') || Object.values(value).some(hasTemplateAction);
}
