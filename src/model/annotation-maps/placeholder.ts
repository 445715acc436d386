import { ENCLOSING_OBJECT, type KubeObject, type StringMap } from '../object.ts';

/**
 * Rules are evaluated on objects. For a map that is not an object's own `metadata.annotations`, this makes a copy of
 * the object around it, with the map's entries as annotations. A map in a Helm values file has no object around it.
 */
export function placeholderForMap(entries: StringMap, enclosing: KubeObject | undefined): KubeObject {
  const object = enclosing ?? { apiVersion: '', kind: '', metadata: { name: '' } };
  return { ...object, metadata: { ...object.metadata, annotations: entries }, [ENCLOSING_OBJECT]: enclosing ?? null };
}

export function isPlaceholder(object: KubeObject): boolean {
  return object[ENCLOSING_OBJECT] !== undefined;
}
