import type { JsonType } from './diagnostics/codes/rules.ts';
import { type Reason, reason } from './diagnostics/diagnostic.ts';
import { apiGroupOf, getFieldByPath, isRecord, type KubeObject } from './object.ts';

const BUILT_IN_GROUP =
  /^([^.]*|(admissionregistration|discovery|events|node|rbac\.authorization|scheduling|storage)\.k8s\.io)$/;
const KIND_WITHOUT_SPEC =
  /^(ConfigMap|Secret|ServiceAccount|Endpoints|EndpointSlice|Event|PodTemplate|ControllerRevision|(Cluster)?Role(Binding)?|(Storage|Priority|Runtime|VolumeAttributes)Class|CSIStorageCapacity|\w+WebhookConfiguration)$/;

/** Joins the path of a field below `spec` with dots. A dot or a backslash inside a name is escaped with a backslash. */
export function specKey(names: string[]): string {
  return names.map((name) => name.replace(/[.\\]/g, '\\$&')).join('.');
}

/** The reverse of `specKey`. The path that it returns starts with `spec`. */
export function specPath(key: string): string[] {
  const names = key.match(/(?:\\.|[^.\\])+/gs) ?? [];
  return ['spec', ...names.map((name) => name.replace(/\\(.)/gs, '$1'))];
}

/**
 * The string in a field below `spec`, or `null` if the field is absent. Another type gives a text such as `<a number>`,
 * so that the number 1 is not mistaken for the string "1" or for an absent field.
 */
export function specValue(object: KubeObject, key: string): string | null {
  const value = getFieldByPath(object, specPath(key)) ?? null;
  return value === null || typeof value === 'string' ? value : `<a ${jsonTypeOf(value)}>`;
}

export function countMissingParentMaps(object: KubeObject, key: string): number {
  const parents = specPath(key).slice(0, -1);
  return parents.filter((_, depth) => !isRecord(getFieldByPath(object, parents.slice(0, depth + 1)))).length;
}

/** Why the field below `spec` cannot be set to a string. This looks only at the object, and not at its schema. */
export function whyFieldCannotBeString(object: KubeObject, key: string): Reason | undefined {
  if (KIND_WITHOUT_SPEC.test(object.kind) && BUILT_IN_GROUP.test(apiGroupOf(object.apiVersion))) {
    return reason('kind-has-no-spec', { kind: object.kind });
  }
  const path = specPath(key);
  for (let depth = 1; depth <= path.length; depth++) {
    const partialPath = path.slice(0, depth);
    const actual = jsonTypeOf(getFieldByPath(object, partialPath) ?? null);
    const expected = depth === path.length ? 'string' : 'map';
    if (actual !== 'null' && actual !== expected) {
      return reason('wrong-field-type', { path: `.${specKey(partialPath)}`, actual, expected });
    }
  }
  return undefined;
}

export function jsonTypeOf(value: unknown): JsonType {
  if (value === null) return 'null';
  if (typeof value === 'object') return Array.isArray(value) ? 'list' : 'map';
  if (typeof value === 'string') return 'string';
  return typeof value === 'boolean' ? 'boolean' : 'number';
}
