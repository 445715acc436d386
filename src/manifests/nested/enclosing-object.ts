import { readAnnotationsOrLabels } from '../../model/field.ts';
import { pathStartsWith } from '../../model/value-path.ts';
import type { Manifest } from '../read/manifest.ts';
import type { AnnotationMap } from './annotation-maps.ts';

/** The Kubernetes object that contains the annotation map. A map in a Helm values file, for example, has none. */
export function findEnclosingManifest(
  map: Pick<AnnotationMap, 'nestedPath'>,
  manifests: Manifest[],
): Manifest | undefined {
  const [path = []] = map.nestedPath;
  // In a List, the item's index is usually also its index in `manifests`. Trying that first avoids a slow search.
  const atSameIndex = typeof path[1] === 'number' ? manifests[path[1]] : undefined;
  if (atSameIndex && pathStartsWith(path, atSameIndex.path)) return atSameIndex;
  return manifests.find((manifest) => pathStartsWith(path, manifest.path));
}

/** The object's own `metadata.annotations`. The file may not have that map yet. */
export function ownMapOf({ object, path }: Manifest): AnnotationMap {
  const values = readAnnotationsOrLabels(object, 'annotations');
  const keys = Object.keys(values);
  const deletedKeys = keys.filter((key) => values[key] === null);
  const entries =
    deletedKeys.length === 0
      ? values
      : Object.fromEntries(Object.entries(values).filter(([, value]) => value !== null));
  return { nestedPath: [[...path, 'metadata', 'annotations']], role: 'annotations', keys, entries, deletedKeys };
}

/** If the map is an object's own `metadata.annotations`, this returns that object. */
export function manifestOfOwnMap({ map, manifest }: { map: AnnotationMap; manifest?: Manifest }): Manifest | undefined {
  if (!manifest || map.nestedPath.length !== 1) return undefined;
  return map.nestedPath[0]?.slice(manifest.path.length).join() === 'metadata,annotations' ? manifest : undefined;
}

/** Whether the map is in a JSON patch operation, a kustomize patch file or an inline patch. Helm values are not a patch. */
export function isMapInPatch(map: AnnotationMap, manifest: Manifest | undefined): boolean {
  return (
    !!(map.jsonPatchField || manifest?.isPatch) || map.nestedPath.slice(0, -1).some((path) => path.at(-1) !== 'values')
  );
}
