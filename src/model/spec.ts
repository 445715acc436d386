import { type Reason, reason } from './diagnostics/diagnostic.ts';
import { apiGroupOf, getFieldByPath, isRecord, type KubeObject } from './object.ts';
import { withSecretDataRedacted } from './secrets.ts';
import { isTyped, jsonTypeOf, type KeyValue, toKeyValue, typeOfValue } from './typed-value.ts';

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

export function specValue(object: KubeObject, key: string): KeyValue {
  return toKeyValue(getFieldByPath(object, specPath(key)));
}

/** Whether the field is a part of the data of a Secret that the object wraps, or contains such data. */
export function fieldHoldsSecretData(object: KubeObject, key: string): boolean {
  return specValue(withSecretDataRedacted(object), key) !== specValue(object, key);
}

export function countMissingParentMaps(object: KubeObject, key: string): number {
  const parents = specPath(key).slice(0, -1);
  return parents.filter((_, depth) => !isRecord(getFieldByPath(object, parents.slice(0, depth + 1)))).length;
}

/** Why the object has no place for the field. This looks only at the object, and not at its schema. */
export function whyFieldCannotBeReached(object: KubeObject, key: string): Reason | undefined {
  if (KIND_WITHOUT_SPEC.test(object.kind) && BUILT_IN_GROUP.test(apiGroupOf(object.apiVersion))) {
    return reason('kind-has-no-spec', { kind: object.kind });
  }
  const path = specPath(key);
  for (let depth = 1; depth < path.length; depth++) {
    const partialPath = path.slice(0, depth);
    const actual = jsonTypeOf(getFieldByPath(object, partialPath) ?? null);
    if (actual !== 'null' && actual !== 'map') {
      return reason('wrong-field-type', { path: `.${specKey(partialPath)}`, actual, expected: 'map' });
    }
  }
  return undefined;
}

/** `mayChangeType` is true for `:=`. A plain `=` replaces only a string. */
export function whyFieldCannotBeSet(object: KubeObject, key: string, mayChangeType: boolean): Reason | undefined {
  const unreachable = whyFieldCannotBeReached(object, key);
  if (unreachable) return unreachable;
  const path = `.spec.${key}`;
  if (mayChangeType) return fieldHoldsSecretData(object, key) ? reason('field-holds-secret-data', { path }) : undefined;
  const value = specValue(object, key);
  return isTyped(value)
    ? reason('wrong-field-type', { path, actual: typeOfValue(value), expected: 'string' })
    : undefined;
}
