import { isRecord } from '../object.ts';

export type ValuePath = (string | number)[];

/**
 * What a map that is called `annotations` is for.
 * - `annotations`: it holds Kubernetes annotations, or becomes them when it is built or applied.
 * - `condition`: a policy or a selector compares objects with it. An edit would change which objects it fits.
 * - `unrelated`: it only has the same name, as an alert's annotations and a schema's properties do.
 */
export type MapRole = 'annotations' | 'condition' | 'unrelated';

export function isAnnotationMapName(key: unknown): boolean {
  return typeof key === 'string' && (key === 'annotations' || key.endsWith('Annotations'));
}

/** The role of the map at `path` in a document or an object. */
export function roleOfMap(root: unknown, path: ValuePath): MapRole {
  const isJsonSchema = isRecord(root) && String(root.$schema).includes('json-schema.org');
  return isJsonSchema || path.includes('openAPIV3Schema') ? 'unrelated' : 'annotations';
}

/** The role of the map that a JSON patch operation points to. `keys` are the parts of the pointer, up to that map. */
export function roleOfPatchedMap(keys: string[]): MapRole {
  return roleOfMap(undefined, keys);
}
