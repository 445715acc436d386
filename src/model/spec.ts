import { apiGroupOf, getPath, isRecord, type KubeObject } from './object.ts';

const BUILT_IN_GROUP =
  /^([^.]*|(admissionregistration|discovery|events|node|rbac\.authorization|scheduling|storage)\.k8s\.io)$/;
const KIND_WITHOUT_SPEC =
  /^(ConfigMap|Secret|ServiceAccount|Endpoints|EndpointSlice|Event|PodTemplate|ControllerRevision|(Cluster)?Role(Binding)?|(Storage|Priority|Runtime|VolumeAttributes)Class|CSIStorageCapacity|\w+WebhookConfiguration)$/;

/** The key of a field below `spec`: its names joined by dots, with a backslash before a name's own dot or backslash. */
export function specKey(names: string[]): string {
  return names.map((name) => name.replace(/[.\\]/g, '\\$&')).join('.');
}

/** The path from the object to the field with that key. */
export function specPath(key: string): string[] {
  const names = key.match(/(?:\\.|[^.\\])+/gs) ?? [];
  return ['spec', ...names.map((name) => name.replace(/\\(.)/gs, '$1'))];
}

/** Any other type gets a stand-in, so that it passes neither for absent nor for the string that spells it. */
export function specValue(object: KubeObject, key: string): string | null {
  const value = getPath(object, specPath(key)) ?? null;
  return value === null || typeof value === 'string' ? value : `<${describeJsonType(value)}>`;
}

/** How many of the maps above the field are absent. */
export function countMissingParentMaps(object: KubeObject, key: string): number {
  const parents = specPath(key).slice(0, -1);
  return parents.filter((_, depth) => !isRecord(getPath(object, parents.slice(0, depth + 1)))).length;
}

/** Why a string cannot stand there, as far as the object itself tells. */
export function shapeProblem(object: KubeObject, key: string): string | undefined {
  if (KIND_WITHOUT_SPEC.test(object.kind) && BUILT_IN_GROUP.test(apiGroupOf(object.apiVersion))) {
    return `the kind ${object.kind} has no spec`;
  }
  const path = specPath(key);
  for (let depth = 1; depth <= path.length; depth++) {
    const value = getPath(object, path.slice(0, depth)) ?? null;
    const wanted = depth === path.length ? 'a string' : 'a map';
    if (value !== null && describeJsonType(value) !== wanted) {
      return `.${specKey(path.slice(0, depth))} is ${describeJsonType(value)}, not ${wanted}`;
    }
  }
  return undefined;
}

export function describeJsonType(value: unknown): string {
  if (value === null) return 'null';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a map';
  return typeof value === 'bigint' ? 'a number' : `a ${typeof value}`;
}
